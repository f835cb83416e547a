/* SPDX-License-Identifier: BSD-3-Clause */
#include "registry.h"

#include <errno.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "../../base/bits.h"

enum {
    LAYOUT_VERSION = 2,
    BITMAP_WORDS = MEMCTL_MAX_PROCESSES / 64,
    STATE_BITS = 2,
    STATE_MASK = (1 << STATE_BITS) - 1,
    LIFELINE_SIZE = 1,
};

/* Above the slots' states, a box's word counts its changes. */
#define ONE_CHANGE (UINT64_C(1) << (STATE_BITS * MEMCTL_SLOTS_PER_BOX))

struct group_info {
    struct memctl_pass pass;
    uint64_t ids[MEMCTL_MAX_COUNTERS];
    bool is_pinned;
};

struct slot {
    _Alignas(64) struct memctl_notice notice;
    _Atomic uint64_t id;    /* 0 while `info` is being written */
    atomic_int reserved_by; /* the lifeline of the process that may write it; or 0 */
    _Atomic uint64_t has_holding[BITMAP_WORDS];
    struct group_info info;
};

struct box {
    _Atomic uint64_t word;
    _Atomic uint64_t vacated_at;
    struct slot slots[MEMCTL_SLOTS_PER_BOX];
};

/* Only its own process writes a holding.  Others check each descriptor that they copy by its id. */
struct holding {
    _Atomic uint64_t word; /* twice the group's id, and 1 for a user */
    atomic_int lifeline;
    atomic_int fds[MEMCTL_MAX_COUNTERS];
};

/* The holdings follow the boxes.  Pages that nobody touches take no memory. */
struct memctl_registry_memory {
    struct memctl_baton batons[MEMCTL_BATONS];
    _Atomic uint64_t next_process;
    atomic_int lifelines[MEMCTL_MAX_PROCESSES];
    struct box boxes[];
};

static struct box *box_of(const struct memctl_slot *slot)
{
    return &slot->registry->memory->boxes[slot->box];
}

static struct slot *contents(const struct memctl_slot *slot)
{
    return &box_of(slot)->slots[slot->index];
}

static struct holding *holding_of(const struct memctl_slot *slot, size_t process)
{
    const struct memctl_registry *registry = slot->registry;
    struct holding *holdings = (struct holding *)&registry->memory->boxes[registry->n_boxes];

    return &holdings[(slot->index * MEMCTL_MAX_PROCESSES + process) * registry->n_boxes +
                     slot->box];
}

/* ---- Processes ---- */

/*
 * A process's lifeline is a segment that it alone has, and that is marked for removal.  So the
 * kernel removes it when the process dies or execs, which is when the counters' descriptors are
 * closed.
 */
static int make_lifeline(struct memctl_registry *registry)
{
    const int id = shmget(IPC_PRIVATE, LIFELINE_SIZE, 0600);
    void *address = id >= 0 ? shmat(id, NULL, SHM_RDONLY) : NULL;
    const int error = errno;

    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    if (id < 0 || (intptr_t)address == -1)
        return MEMCTL_FAIL_ERRNO(error, "no System V shared memory can be made");
    registry->lifeline = id + 1;
    registry->lifeline_address = address;
    return MEMCTL_OK;
}

static bool is_alive(int lifeline, int *pid)
{
    struct shmid_ds status;

    if (lifeline == 0 || shmctl(lifeline - 1, IPC_STAT, &status) != 0)
        return false;
    *pid = status.shm_cpid;
    return status.shm_segsz == LIFELINE_SIZE;
}

/* Takes a word that holds no lifeline, or a dead process's. */
static bool claim(atomic_int *word, int lifeline)
{
    int former = atomic_load(word);
    int pid = 0;

    return !is_alive(former, &pid) && atomic_compare_exchange_strong(word, &former, lifeline);
}

static int take_number(struct memctl_registry *registry)
{
    for (int tries = 0; tries < MEMCTL_MAX_PROCESSES; tries++) {
        registry->process =
            (size_t)(atomic_fetch_add(&registry->memory->next_process, 1) % MEMCTL_MAX_PROCESSES);
        if (claim(&registry->memory->lifelines[registry->process], registry->lifeline))
            return MEMCTL_OK;
    }
    return MEMCTL_FAIL(MEMCTL_TOO_MANY, "%d processes share already", MEMCTL_MAX_PROCESSES);
}

/* ---- The segment ---- */

/* Users, and processes that disagree on the layout or on the boxes, get different segments. */
static int key_of(const struct memctl_machine *machine)
{
    uint64_t digest = LAYOUT_VERSION << 16 | sizeof(struct slot);

    for (const struct memctl_box *box = machine->boxes; box < machine->boxes + machine->n_boxes;
         box++) {
        for (const char *at = box->pmu; *at; at++)
            digest = memctl_mix(digest, (unsigned char)*at);
        digest =
            memctl_mix(memctl_mix(digest, (uint32_t)box->at.socket), (uint32_t)box->at.channel);
    }
    return (int)((digest + geteuid()) % INT32_MAX + 1);
}

/* Anybody can make a segment under any key, so only one that is this user's alone is trusted. */
static int map_segment(struct memctl_registry *registry)
{
    const size_t holdings = sizeof(struct holding) * MEMCTL_MAX_PROCESSES * MEMCTL_SLOTS_PER_BOX;
    const size_t size =
        sizeof(*registry->memory) + registry->n_boxes * (sizeof(struct box) + holdings);
    struct shmid_ds status;

    registry->id = shmget(registry->key, size, IPC_CREAT | SHM_NORESERVE | 0600);
    if (registry->id < 0 || shmctl(registry->id, IPC_STAT, &status) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "the System V shared memory with the key %#x cannot be had",
                                 (unsigned int)registry->key);
    if (status.shm_perm.cuid != geteuid() || status.shm_perm.uid != geteuid() ||
        status.shm_perm.mode & 077)
        return MEMCTL_FAIL(MEMCTL_DENIED,
                           "the System V shared memory with the key %#x is not this user's alone",
                           (unsigned int)registry->key);

    void *address = shmat(registry->id, NULL, 0);

    if ((intptr_t)address == -1)
        return MEMCTL_FAIL_ERRNO(errno, "System V shared memory cannot be attached");
    registry->memory = address;
    return MEMCTL_OK;
}

int memctl_registry_attach(struct memctl_registry *registry, const struct memctl_machine *machine)
{
    *registry = (struct memctl_registry){
        .n_boxes = machine->n_boxes, .uid = geteuid(), .key = key_of(machine)};

    int status = map_segment(registry);

    if (status == MEMCTL_OK)
        status = make_lifeline(registry);
    if (status == MEMCTL_OK)
        status = take_number(registry);
    if (status != MEMCTL_OK)
        memctl_registry_detach(registry);
    return status;
}

bool memctl_registry_is_current(const struct memctl_registry *registry)
{
    return registry->memory && registry->uid == geteuid() &&
           shmget(registry->key, 0, 0) == registry->id;
}

void memctl_registry_detach(struct memctl_registry *registry)
{
    if (registry->memory)
        shmdt(registry->memory);
    if (registry->lifeline)
        shmdt(registry->lifeline_address);
    registry->memory = NULL;
    registry->lifeline = 0;
}

/* ---- Slots ---- */

void memctl_slot_look(struct memctl_slot *slot)
{
    slot->seen = atomic_load(&box_of(slot)->word);
}

enum memctl_slot_state memctl_slot_state(const struct memctl_slot *slot)
{
    return (enum memctl_slot_state)(slot->seen >> (STATE_BITS * slot->index) & STATE_MASK);
}

uint64_t memctl_slot_id(const struct memctl_slot *slot)
{
    return atomic_load(&contents(slot)->id);
}

bool memctl_slot_change(struct memctl_slot *slot, enum memctl_slot_state state)
{
    const size_t shift = STATE_BITS * slot->index;
    const uint64_t word =
        ((slot->seen + ONE_CHANGE) & ~((uint64_t)STATE_MASK << shift)) | (uint64_t)state << shift;
    uint64_t expected = slot->seen;

    if (!atomic_compare_exchange_strong(&box_of(slot)->word, &expected, word))
        return false;
    slot->seen = word;
    return true;
}

bool memctl_slot_describe(const struct memctl_slot *slot, struct memctl_group *group)
{
    const struct group_info *info = &contents(slot)->info;
    const uint64_t id = memctl_slot_id(slot);

    group->pass = info->pass;
    group->is_pinned = info->is_pinned;
    memcpy(group->ids, info->ids, sizeof(group->ids));
    atomic_thread_fence(memory_order_acquire);
    return id != 0 && id == memctl_slot_id(slot) && group->pass.n_counters <= MEMCTL_MAX_COUNTERS;
}

/* Only the process that has reserved a slot can fill it, so one that is free then stays so. */
static bool reserve(const struct memctl_slot *slot)
{
    struct memctl_slot now = *slot;

    if (memctl_slot_state(slot) != MEMCTL_SLOT_FREE ||
        !claim(&contents(slot)->reserved_by, slot->registry->lifeline))
        return false;
    memctl_slot_look(&now);
    if (memctl_slot_state(&now) != MEMCTL_SLOT_FREE)
        memctl_slot_unreserve(slot);
    return memctl_slot_state(&now) == MEMCTL_SLOT_FREE;
}

bool memctl_slot_reserve(struct memctl_slot *slot, const struct memctl_group *group)
{
    for (slot->index = 0; !reserve(slot);)
        if (++slot->index == MEMCTL_SLOTS_PER_BOX)
            return false;

    struct slot *reserved = contents(slot);

    atomic_store(&reserved->id, 0);
    atomic_thread_fence(memory_order_release);
    reserved->info.pass = group->pass;
    reserved->info.is_pinned = group->is_pinned;
    memcpy(reserved->info.ids, group->ids, sizeof(group->ids));
    atomic_store(&reserved->id, group->ids[0]);
    return true;
}

void memctl_slot_unreserve(const struct memctl_slot *slot)
{
    atomic_store(&contents(slot)->reserved_by, 0);
}

struct memctl_board memctl_slot_board(const struct memctl_slot *slot, int socket, uint64_t id)
{
    return (struct memctl_board){
        &slot->registry->memory->batons[(unsigned int)socket % MEMCTL_BATONS],
        &contents(slot)->notice, id};
}

_Atomic uint64_t *memctl_slot_vacated_at(const struct memctl_slot *slot)
{
    return &box_of(slot)->vacated_at;
}

/* ---- Holdings ---- */

static _Atomic uint64_t *own_bitmap(const struct memctl_slot *slot)
{
    return &contents(slot)->has_holding[slot->registry->process / 64];
}

static uint64_t own_bit(const struct memctl_slot *slot)
{
    return UINT64_C(1) << slot->registry->process % 64;
}

void memctl_holding_post(const struct memctl_slot *slot, uint64_t id, const int *fds, bool is_user)
{
    struct holding *holding = holding_of(slot, slot->registry->process);

    /* A dead process that had this number must not come to life under the new lifeline. */
    if (atomic_load(&holding->lifeline) != slot->registry->lifeline) {
        atomic_store(&holding->word, 0);
        atomic_store(&holding->lifeline, slot->registry->lifeline);
    }
    for (size_t i = 0; i < MEMCTL_MAX_COUNTERS; i++)
        atomic_store_explicit(&holding->fds[i], fds[i], memory_order_relaxed);
    atomic_store(&holding->word, 2 * id + is_user);
    atomic_fetch_or(own_bitmap(slot), own_bit(slot));
}

bool memctl_holding_is_for(const struct memctl_slot *slot, uint64_t id)
{
    const struct holding *holding = holding_of(slot, slot->registry->process);

    return atomic_load(own_bitmap(slot)) & own_bit(slot) && atomic_load(&holding->word) / 2 == id &&
           atomic_load(&holding->lifeline) == slot->registry->lifeline;
}

void memctl_holding_remove(const struct memctl_slot *slot, uint64_t id)
{
    if (memctl_holding_is_for(slot, id))
        atomic_fetch_and(own_bitmap(slot), ~own_bit(slot));
}

static bool copy_holding(const struct holding *holding, uint64_t id, struct memctl_holding *copy)
{
    const uint64_t word = atomic_load(&holding->word);

    copy->is_user = word % 2;
    copy->lifeline = atomic_load(&holding->lifeline);
    for (size_t i = 0; i < MEMCTL_MAX_COUNTERS; i++)
        copy->fds[i] = atomic_load_explicit(&holding->fds[i], memory_order_relaxed);
    return word / 2 == id;
}

bool memctl_holding_next(const struct memctl_slot *slot, uint64_t id, size_t *process,
                         struct memctl_holding *holding)
{
    while (*process < MEMCTL_MAX_PROCESSES) {
        const uint64_t later =
            atomic_load(&contents(slot)->has_holding[*process / 64]) >> *process % 64;

        if (later == 0) {
            *process = (*process / 64 + 1) * 64;
            continue;
        }
        *process += (size_t)__builtin_ctzll(later);
        if (*process != slot->registry->process &&
            copy_holding(holding_of(slot, *process), id, holding))
            return true;
        ++*process;
    }
    return false;
}

bool memctl_holding_is_alive(const struct memctl_holding *holding, int *pid)
{
    return is_alive(holding->lifeline, pid);
}
