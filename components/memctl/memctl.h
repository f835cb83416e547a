/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The core's interface for counting, which the PAPI front end and papi_memctl use.  Programs
 * outside the project use papi.h and papi_memctl.h instead.
 *
 * Open the core, parse names into requests, add those to a set, and start and read the set.
 */
#ifndef MEMCTL_H
#define MEMCTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MEMCTL_ANY = -1,
    MEMCTL_MAX_NAME = 100,   /* bytes in a canonical name */
    MEMCTL_MAX_INPUT = 1024, /* bytes in a name as typed */
    MEMCTL_MAX_EVENTS = 512, /* in a set */
    MEMCTL_REASON_SIZE = 1024,
};

/* ---- Errors ---- */

/* Functions that return int return one of these. */
enum memctl_status {
    MEMCTL_OK = 0,
    MEMCTL_NO_EVENT = -1,      /* no such event */
    MEMCTL_BAD_QUALIFIER = -2, /* the event exists, but not like that */
    MEMCTL_INVALID = -3,       /* other bad input */
    MEMCTL_TOO_MANY = -4,
    MEMCTL_CONFLICT = -5, /* the events collide, with each other or with another user's */
    MEMCTL_DENIED = -6,
    MEMCTL_ABSENT = -7, /* no controller, or no such box */
    MEMCTL_UNSUPPORTED = -8,
    MEMCTL_LOST = -9, /* the count cannot be trusted */
    MEMCTL_NO_MEMORY = -10,
    MEMCTL_SYSTEM = -11,
    MEMCTL_BUSY = -12, /* the set is running, or another call is using it */
};

/*
 * Returns the cause and the remedy of this thread's last failure.  Like errno, it has a meaning
 * only right after a failure, since a call that succeeds may change it.
 */
const char *memctl_reason(void);

/* ---- Locations.  A box is one unit with counters, which is usually a memory channel. ---- */

/* A number is MEMCTL_ANY where it is not known (of a box) or not chosen (by a name). */
struct memctl_location {
    int socket;
    int die;
    int node; /* the NUMA node */
    int channel;
    int memory; /* an index into memctl_memory_names */
};

/* As `:memory=` spells them. */
extern const char *const memctl_memory_names[];

#define MEMCTL_EVERYWHERE                                                                          \
    ((struct memctl_location){MEMCTL_ANY, MEMCTL_ANY, MEMCTL_ANY, MEMCTL_ANY, MEMCTL_ANY})

/* Returns the location of one socket, or of one of its channels.  Either may be MEMCTL_ANY. */
static inline struct memctl_location memctl_location_of(int socket, int channel)
{
    return (struct memctl_location){socket, MEMCTL_ANY, MEMCTL_ANY, channel, MEMCTL_ANY};
}

/* Returns whether `inner` agrees with every number that `outer` chooses. */
bool memctl_location_within(struct memctl_location inner, struct memctl_location outer);

/* ---- The core is an opened machine.  Any number of threads may share it. ---- */

struct memctl;

/* Opens the planning target that PAPI_MEMCTL_TARGET names, or else this machine. */
int memctl_open(struct memctl **core);

/* Opens a planning target.  Its sets accept and refuse events, but do not start. */
int memctl_open_target(const char *name, struct memctl **core);

/* Frees the core, which may be NULL.  Its sets must have been destroyed. */
void memctl_close(struct memctl *core);

enum memctl_fork_stage {
    MEMCTL_FORK_BEFORE,
    MEMCTL_FORK_IN_PARENT,
    MEMCTL_FORK_IN_CHILD,
};

/* Call this from each of pthread_atfork's three handlers.  The core may be NULL. */
void memctl_at_fork(struct memctl *core, enum memctl_fork_stage stage);

/* Its strings last as long as the core. */
struct memctl_info {
    const char *target; /* the controller's name as a planning target; or NULL */
    const char *title;
    size_t n_boxes;
    int n_cpus;              /* one more than the highest that is online */
    int n_counters;          /* of each box of the first kind */
    uint64_t read_gap_ns;    /* no counter wraps between reads this far apart; 0 for no limit */
    const char *node_caveat; /* why the boxes' NUMA nodes are unconfirmed; or NULL */
    bool has_perf_driver;    /* without one, nothing can multiplex a set */
    bool has_two_memories;   /* DDR and HBM, each of which numbers its channels from 0 */
    bool is_hbm_cache;       /* the HBM holds copies of the DDR, so the two are never added */
    bool has_offline_socket; /* whose boxes are missing */
};

/* Describes the machine. */
struct memctl_info memctl_info(const struct memctl *core);

/* Returns one of the sentences on what the portable events cover, or NULL after the last. */
const char *memctl_note(const struct memctl *core, size_t index);

/* Refuses a sum over the location if a socket or a die is known to be missing from it. */
int memctl_check_sum(const struct memctl *core, struct memctl_location at);

/* Refuses a machine on which the boxes' NUMA nodes are unknown. */
int memctl_check_nodes(const struct memctl *core);

/* Gives a CPU's socket.  It refuses a CPU that is not online, and then gives MEMCTL_ANY. */
int memctl_socket_of(const struct memctl *core, int cpu, int *socket);

/* ---- A request is a parsed event name.  It never changes, and must not outlive its core. ---- */

struct memctl_request;

enum memctl_purpose {
    MEMCTL_FOR_LISTING,  /* accepts an event that lacks its sub-event too */
    MEMCTL_FOR_DECODING, /* accepts a raw encoding with bits that the kernel ignores too */
    MEMCTL_FOR_COUNTING,
};

/* Parses a name that comes without the component's prefix.  After a failure it gives NULL. */
int memctl_request_create(const struct memctl *core, const char *name, enum memctl_purpose purpose,
                          struct memctl_request **request);

/* Frees a request, which may be NULL. */
void memctl_request_destroy(struct memctl_request *request);

/* Its strings last as long as the request; but for the name, as long as the core. */
struct memctl_request_info {
    const char *name; /* canonical, and so the same for all spellings */
    const char *unit;
    const char *caveat;        /* what is unconfirmed about the event; or NULL */
    struct memctl_location at; /* as its qualifiers choose it */
    int group;                 /* of :group=N; or MEMCTL_ANY */
    bool is_local;             /* :socket=local */
    bool is_once;              /* :once */
    bool is_time;              /* ELAPSED_NS, which needs no counter */
};

/* Describes a request. */
struct memctl_request_info memctl_request_info(const struct memctl_request *request);

/* Writes what the event counts, how, and what is unconfirmed.  What does not fit is cut off. */
void memctl_request_describe(const struct memctl *core, const struct memctl_request *request,
                             char *text, size_t size);

/* Returns whether the event counts on a box.  With :socket=local, that is any socket's. */
bool memctl_request_counts_on(const struct memctl *core, const struct memctl_request *request,
                              size_t box);

/*
 * Returns true if no controller in the tables has the name.  It is cheap, and does not look at the
 * machine.  A bare alias that only this machine's kernel knows counts as foreign.
 */
bool memctl_name_is_foreign(const char *text);

/* Sets the reason for refusing a foreign name, and returns the status. */
int memctl_refuse_foreign(const char *text);

/* ---- A set counts requests together.  One caller at a time uses it. ---- */

struct memctl_set;

struct memctl_options {
    bool is_multiplexed;
    int attached_socket;  /* for events that name none; or MEMCTL_ANY */
    bool keeps_subtotals; /* for memctl_set_value_at, at a small cost in each read */
    bool ignores_once;    /* the set counts for its node, whatever the process's rank */
};

/* Creates an empty set. */
int memctl_set_create(const struct memctl *core, struct memctl_options options,
                      struct memctl_set **set);

/* Stops and frees a set, which may be NULL. */
void memctl_set_destroy(struct memctl_set *set);

/*
 * Adds an event to a stopped set; a refusal leaves the set as it was.  The event keeps its
 * position, the lowest that was free, until it is removed.  The request must outlive the set.
 */
int memctl_set_add(struct memctl_set *set, const struct memctl_request *request, size_t *position);

/* Removes the event at this position, if there is one, which stops the set. */
void memctl_set_remove(struct memctl_set *set, size_t position);

/* Changes the options of a stopped set, unless its events would not fit with them. */
int memctl_set_configure(struct memctl_set *set, struct memctl_options options);

/* Returns one more than the highest position in use. */
size_t memctl_set_n_positions(const struct memctl_set *set);

/* Gives the time in which each of the set's passes gets one turn, or 0 if none has to wait. */
int memctl_set_rotation(const struct memctl_set *set, uint64_t *ns);

/* Starts counting from 0.  After a failure the set is stopped, and holds no counter. */
int memctl_set_start(struct memctl_set *set);

/* Stops counting.  It takes no reading. */
void memctl_set_stop(struct memctl_set *set);

/* Returns whether the set is started and still counts, so that a reset can mend a lost count. */
bool memctl_set_is_counting(const struct memctl_set *set);

/* Returns whether a running set has counters of its own, though the broker would now share some. */
bool memctl_set_could_lease(const struct memctl_set *set);

/* A sum has the highest state among its terms. */
enum memctl_state {
    MEMCTL_VALUE_COUNTED,
    MEMCTL_VALUE_ESTIMATED, /* scaled up from the share of the time in which it was counted */
    MEMCTL_VALUE_PENDING,   /* multiplexed, and its first turn on the counters has not come yet */
    MEMCTL_VALUE_LOST,      /* a fault spoiled it; memctl_set_reset starts it afresh */
};

/* An event's count since the start or the reset.  A pending or lost one has a count of 0. */
struct memctl_value {
    int64_t count;
    enum memctl_state state;
    double coverage; /* the share of the time in which it really counted, from 0 to 1 */
};

/* Returns whether a value in this state has a count. */
static inline bool memctl_has_count(enum memctl_state state)
{
    return state <= MEMCTL_VALUE_ESTIMATED;
}

/*
 * Brings the set's values up to date, even if it fails.  It returns MEMCTL_LOST if any has no
 * count; a lost one stays so until a reset.  It allocates nothing and takes no lock.
 */
int memctl_set_read(struct memctl_set *set);

/* Returns the set's own array of values, by position, which each read fills. */
const struct memctl_value *memctl_set_values(const struct memctl_set *set);

/*
 * Returns what the boxes within a location counted of an event's last value.  These subtotals add
 * up to the whole, and a fault elsewhere does not spoil them.  The coverage is 0 where no box
 * counts the event, and in a set without `keeps_subtotals` everywhere but at MEMCTL_EVERYWHERE.
 */
struct memctl_value memctl_set_value_at(const struct memctl_set *set, size_t position,
                                        struct memctl_location at);

/*
 * Counts from 0 again, and reopens the boxes that have failed; MEMCTL_LOST if some still do.  A
 * reset that directly follows a read continues from that reading, so that no traffic is lost.
 */
int memctl_set_reset(struct memctl_set *set);

/* Does the same without reopening anything, and so allocates nothing and takes no lock. */
int memctl_set_reset_if_sound(struct memctl_set *set);

#endif
