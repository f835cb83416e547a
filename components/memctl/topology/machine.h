/* SPDX-License-Identifier: BSD-3-Clause */
/* A machine's memory controllers: which boxes it has, where they are, and its events. */
#ifndef MEMCTL_MACHINE_H
#define MEMCTL_MACHINE_H

#include "../base/error.h"
#include "host.h"
#include "location.h"

struct memctl_cpu {
    int socket; /* MEMCTL_ANY if the CPU is offline */
    int die;
};

/* Never changes once it is open, but for `is_unproven`, so threads share it without a lock. */
struct memctl_machine {
    const struct memctl_controller *controller;
    struct memctl_host host;

    struct memctl_kind kinds[MEMCTL_MAX_BOX_TYPES];
    size_t n_kinds;
    struct memctl_box *boxes; /* by kind, then socket, then channel */
    size_t n_boxes;
    struct memctl_cpu *cpus;
    size_t n_cpus;
    size_t n_present;     /* the CPUs that are online or offline */
    char why_offline[96]; /* why some socket's boxes are not among `boxes`; "" if all are */

    struct memctl_location *populated; /* each die that has memory, once for each node of it */
    size_t n_populated;
    const char *why_no_nodes; /* NULL if every box has its node */
    const char *node_caveat;  /* why the boxes' nodes are unconfirmed; or NULL */
    const char *bytes_caveat; /* likewise for the bytes of a count */
    const char *spare_note;   /* that of a type whose spare boxes the kernel lacks; or NULL */
    bool is_hbm_cache;        /* the HBM holds copies of the DDR, so the two are never added */
    bool has_other_cache;     /* the firmware shows a memory-side cache, and there is no HBM */
    bool is_hbm_only;         /* the kernel lists DDR channels too, but all of them are empty */
    char uncounted[200];      /* a sentence on memory that no box counts; or "" */
};

/* Fills in a zeroed machine from the table of the planning target with this name. */
int memctl_machine_from_target(struct memctl_machine *machine, const char *name);

/* ---- For those who fill a machine in ---- */

void memctl_machine_set_controller(struct memctl_machine *machine,
                                   const struct memctl_controller *controller);
int memctl_machine_add_box(struct memctl_machine *machine, const struct memctl_box *box);

/* Gives a box the number of its channel, and what follows from that and from its type. */
void memctl_box_set_channel(const struct memctl_box_type *type, struct memctl_box *box,
                            int channel);
int memctl_machine_add_cpu(struct memctl_machine *machine, int cpu, struct memctl_cpu place);

void memctl_machine_note_offline(struct memctl_machine *machine, const char *format, ...)
    MEMCTL_PRINTF(2, 3);

/* Adds the boxes that the table states, on each of its sockets. */
int memctl_machine_add_table_boxes(struct memctl_machine *machine);

/* Frees all but `host`, so that another controller can be tried. */
void memctl_machine_clear(struct memctl_machine *machine);

/* Frees a machine that came from malloc, or does nothing for NULL. */
void memctl_machine_free(struct memctl_machine *machine);

/* ---- Questions ---- */

/* Refuses a sum over the location if a socket or a die is known to be missing from it. */
int memctl_machine_check_sum(const struct memctl_machine *machine, struct memctl_location at);

/* Returns whether the sums lack some memory if the boxes of this one's kind and die are dead. */
bool memctl_box_is_needed(const struct memctl_machine *machine, const struct memctl_box *box);

/* Refuses, with the reason, a machine on which the boxes' NUMA nodes are unknown. */
int memctl_machine_check_nodes(const struct memctl_machine *machine);

/* Returns the mask of the kinds of box that lead to this memory. */
unsigned int memctl_machine_kinds_of(const struct memctl_machine *machine, int memory);

/* Returns whether it has both DDR and HBM, each of which numbers its channels from 0. */
bool memctl_machine_has_two_memories(const struct memctl_machine *machine);

/* Returns one of the sentences on what the portable events cover, or NULL after the last. */
const char *memctl_machine_note(const struct memctl_machine *machine, size_t index);

/* Returns the longest time between reads in which no counter can wrap, or 0 for no limit. */
uint64_t memctl_machine_read_gap_ns(const struct memctl_machine *machine);

/* Returns the `config` that the kernel takes for an encoding's word 0 on this box. */
static inline uint64_t memctl_box_config(const struct memctl_machine *machine,
                                         const struct memctl_box *box, uint64_t word)
{
    if (machine->kinds[box->kind].type->channel_aliases)
        return box->codes[word % MEMCTL_CHANNEL_ALIASES];
    return word | box->base_config;
}

/* Returns whether a kernel driver serves the boxes.  Only that can multiplex a set. */
bool memctl_has_perf_driver(const struct memctl_machine *machine);

/* Returns whether each die of a socket has its own box of this type behind one PMU. */
static inline bool memctl_is_per_die(const struct memctl_box_type *type)
{
    return !type->numbered_across_sockets && !type->channel_bits;
}

/* Returns whether the CPU is online, and no other of its socket comes before it. */
bool memctl_is_first_of_socket(const struct memctl_machine *machine, size_t cpu);

/* Returns how many dies of the socket have a CPU online and a number below `die`. */
int memctl_dies_below(const struct memctl_machine *machine, int socket, int die);

/* MEMCTL_ANY if there is no such CPU online. */
int memctl_socket_of_cpu(const struct memctl_machine *machine, int cpu);

/* Returns whether the machine has such a box.  Each number may be MEMCTL_ANY. */
bool memctl_machine_has(const struct memctl_machine *machine, int kind, int socket, int channel);

/* Returns whether a box of this kind, or of any for MEMCTL_ANY, is within the location. */
bool memctl_machine_has_at(const struct memctl_machine *machine, int kind,
                           struct memctl_location at);

/* Each appends the numbers that its qualifier can take.  Spare boxes are left out. */
void memctl_list_sockets(const struct memctl_machine *machine, struct memctl_text *list);
void memctl_list_nodes(const struct memctl_machine *machine, int kind, int socket,
                       struct memctl_text *list);
void memctl_list_channels(const struct memctl_machine *machine, int kind, int socket,
                          struct memctl_text *list);

/* "iMC channel 2 of socket 0" */
void memctl_box_describe(const struct memctl_machine *machine, const struct memctl_box *box,
                         struct memctl_text *text);

#endif
