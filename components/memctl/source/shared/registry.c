/* SPDX-License-Identifier: BSD-3-Clause */
#include "registry.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../base/sysfs.h"
#include "parcel.h"

enum {
    LAYOUT_VERSION = 1, /* of this file's format, and of the meaning of a parcel's label */
    BITMAP_WORDS = MEMCTL_MAX_HOLDERS / 64,
};

/* A slot's word has an id, a version and a state.  An advert has an id, a descriptor and a flag. */
#define ID_BITS 40
#define ID_MASK ((UINT64_C(1) << ID_BITS) - 1)
#define MIDDLE_MASK MEMCTL_BITS(61, ID_BITS)
#define TOP_SHIFT 62

struct slot {
    _Atomic uint64_t word;
    _Atomic uint64_t advertisers[BITMAP_WORDS]; /* a bit for each holder that may have an advert */
};

struct box {
    _Atomic uint64_t vacated_at;
    struct slot slots[MEMCTL_SLOTS_PER_BOX];
};

/* The adverts follow the boxes, by slot and then by holder. */
struct memctl_registry_file {
    _Atomic uint64_t next_holder;
    struct {
        _Atomic uint64_t pid;
        _Atomic uint64_t pid_namespace;
    } holders[MEMCTL_MAX_HOLDERS];
    struct box boxes[];
};

static struct slot *slot_at(const struct memctl_registry *registry, size_t slot)
{
    return &registry->file->boxes[slot / MEMCTL_SLOTS_PER_BOX].slots[slot % MEMCTL_SLOTS_PER_BOX];
}

static _Atomic uint64_t *advert_at(const struct memctl_registry *registry, size_t slot,
                                   size_t holder)
{
    _Atomic uint64_t *adverts = &registry->file->boxes[registry->n_boxes].vacated_at;

    return &adverts[slot * MEMCTL_MAX_HOLDERS + holder];
}

/* ---- Slots ---- */

uint64_t memctl_registry_id(uint64_t event_id)
{
    return event_id & ID_MASK;
}

static struct memctl_slot_view view_of(size_t slot, uint64_t word)
{
    return (struct memctl_slot_view){slot, (enum memctl_slot_state)(word >> TOP_SHIFT),
                                     word & ID_MASK, word};
}

struct memctl_slot_view memctl_slot_look(const struct memctl_registry *registry, size_t slot)
{
    return view_of(slot, atomic_load(&slot_at(registry, slot)->word));
}

bool memctl_slot_change(const struct memctl_registry *registry, struct memctl_slot_view *view,
                        enum memctl_slot_state state, uint64_t id)
{
    const uint64_t version = (view->word + (UINT64_C(1) << ID_BITS)) & MIDDLE_MASK;
    const uint64_t word = (uint64_t)state << TOP_SHIFT | version | id;
    uint64_t expected = view->word;

    if (!atomic_compare_exchange_strong(&slot_at(registry, view->slot)->word, &expected, word))
        return false;
    *view = view_of(view->slot, word);
    return true;
}

_Atomic uint64_t *memctl_registry_vacated_at(const struct memctl_registry *registry, size_t box)
{
    return &registry->file->boxes[box].vacated_at;
}

/* ---- Adverts ---- */

static _Atomic uint64_t *own_bitmap(const struct memctl_registry *registry, size_t slot)
{
    return &slot_at(registry, slot)->advertisers[registry->holder / 64];
}

static uint64_t own_bit(const struct memctl_registry *registry)
{
    return UINT64_C(1) << registry->holder % 64;
}

void memctl_advert_post(const struct memctl_registry *registry, size_t slot,
                        struct memctl_advert advert)
{
    atomic_store(advert_at(registry, slot, registry->holder),
                 (uint64_t)advert.is_user << TOP_SHIFT |
                     ((uint64_t)advert.fd << ID_BITS & MIDDLE_MASK) | advert.id);
    atomic_fetch_or(own_bitmap(registry, slot), own_bit(registry));
}

struct memctl_advert memctl_advert_of(const struct memctl_registry *registry, size_t slot,
                                      size_t holder)
{
    const uint64_t word = atomic_load(advert_at(registry, slot, holder));

    return (struct memctl_advert){word & ID_MASK, (int)((word & MIDDLE_MASK) >> ID_BITS),
                                  word >> TOP_SHIFT != 0};
}

static void clear_advert(const struct memctl_registry *registry, size_t slot)
{
    atomic_store(advert_at(registry, slot, registry->holder), 0);
    atomic_fetch_and(own_bitmap(registry, slot), ~own_bit(registry));
}

void memctl_advert_remove(const struct memctl_registry *registry, size_t slot, uint64_t id)
{
    if (memctl_advert_of(registry, slot, registry->holder).id == id)
        clear_advert(registry, slot);
}

bool memctl_advert_next(const struct memctl_registry *registry, const struct memctl_slot_view *view,
                        size_t *holder, struct memctl_advert *advert)
{
    while (*holder < MEMCTL_MAX_HOLDERS) {
        const uint64_t later =
            atomic_load(&slot_at(registry, view->slot)->advertisers[*holder / 64]) >> *holder % 64;

        if (later == 0) {
            *holder = (*holder / 64 + 1) * 64;
            continue;
        }
        *holder += (size_t)__builtin_ctzll(later);
        *advert = memctl_advert_of(registry, view->slot, *holder);
        if (advert->id == view->id && *holder != registry->holder)
            return true;
        ++*holder;
    }
    return false;
}

/* ---- Holders ---- */

static struct flock byte_of(size_t holder)
{
    return (struct flock){.l_type = F_WRLCK, .l_start = (off_t)holder, .l_len = 1};
}

bool memctl_holder_is_alive(const struct memctl_registry *registry, size_t holder)
{
    struct flock lock = byte_of(holder);

    return fcntl(registry->lock.fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK ||
           !memctl_descriptor_is_ours(&registry->lock);
}

pid_t memctl_holder_pid(const struct memctl_registry *registry, size_t holder)
{
    const bool is_visible = atomic_load(&registry->file->holders[holder].pid_namespace) ==
                            atomic_load(&registry->file->holders[registry->holder].pid_namespace);

    return is_visible ? (pid_t)atomic_load(&registry->file->holders[holder].pid) : 0;
}

static int become_holder(struct memctl_registry *registry)
{
    struct stat pid_namespace = {.st_ino = 0};
    int tries = 0;

    for (; tries < MEMCTL_MAX_HOLDERS; tries++) {
        registry->holder =
            (size_t)(atomic_fetch_add(&registry->file->next_holder, 1) % MEMCTL_MAX_HOLDERS);

        struct flock lock = byte_of(registry->holder);

        if (fcntl(registry->lock.fd, F_OFD_SETLK, &lock) == 0)
            break;
        if (errno != EAGAIN && errno != EACCES)
            return MEMCTL_FAIL_ERRNO(errno, "cannot lock the registry");
    }
    if (tries == MEMCTL_MAX_HOLDERS)
        return MEMCTL_FAIL(MEMCTL_TOO_MANY, "%d processes share already", MEMCTL_MAX_HOLDERS);
    for (size_t slot = 0; slot < registry->n_boxes * MEMCTL_SLOTS_PER_BOX; slot++)
        if (atomic_load(own_bitmap(registry, slot)) & own_bit(registry))
            clear_advert(registry, slot);
    stat("/proc/self/ns/pid", &pid_namespace);
    atomic_store(&registry->file->holders[registry->holder].pid, (uint64_t)getpid());
    atomic_store(&registry->file->holders[registry->holder].pid_namespace, pid_namespace.st_ino);
    return MEMCTL_OK;
}

/* ---- The file ---- */

/* Processes that disagree on the format or on the boxes get different files. */
static void name_file(const struct memctl_machine *machine, struct memctl_text *path)
{
    uint32_t digest = LAYOUT_VERSION << 16 | sizeof(struct memctl_label);

    for (const struct memctl_box *box = machine->boxes; box < machine->boxes + machine->n_boxes;
         box++) {
        for (const char *at = box->pmu; *at; at++)
            digest = digest * 31 + (unsigned char)*at;
        digest = (digest * 31 + (uint32_t)box->at.socket) * 31 + (uint32_t)box->at.channel;
    }
    memctl_text_add(path, "%s/dev/shm/papi-memctl.%lu.%08" PRIx32, machine->host.root,
                    (unsigned long)geteuid(), digest);
}

/* Anybody can create files in that folder, so only one that is this user's alone is trusted. */
static int open_file(const char *path, size_t size, struct memctl_descriptor *file)
{
    const int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status = {.st_size = 0};
    int result = fd >= 0 && fstat(fd, &status) == 0
                     ? MEMCTL_OK
                     : MEMCTL_FAIL_ERRNO(errno, "cannot open %s", path);

    if (result == MEMCTL_OK && (status.st_uid != geteuid() || !S_ISREG(status.st_mode) ||
                                (status.st_mode & 077) || status.st_nlink != 1))
        result = MEMCTL_FAIL(MEMCTL_DENIED, "%s is not this user's private file", path);
    /* All pages are taken now, since a later fault in a full folder would be a SIGBUS. */
    if (result == MEMCTL_OK && (size_t)status.st_size < size &&
        fallocate(fd, 0, 0, (off_t)size) != 0)
        result = MEMCTL_FAIL_ERRNO(errno, "cannot fill %s", path);
    if (result != MEMCTL_OK && fd >= 0)
        close(fd);
    *file = (struct memctl_descriptor){fd, status.st_dev, status.st_ino};
    return result;
}

/* The lock has an open of its own, or a forked child's mapping would keep it after our death. */
static int map_file(struct memctl_registry *registry, const char *path)
{
    struct memctl_descriptor mapped;
    int status = open_file(path, registry->size, &mapped);

    if (status != MEMCTL_OK)
        return status;

    void *file = mmap(NULL, registry->size, PROT_READ | PROT_WRITE, MAP_SHARED, mapped.fd, 0);

    status = file != MAP_FAILED ? MEMCTL_OK : MEMCTL_FAIL_ERRNO(errno, "cannot map %s", path);
    close(mapped.fd);
    if (status != MEMCTL_OK)
        return status;
    status = open_file(path, registry->size, &registry->lock);
    if (status != MEMCTL_OK) {
        munmap(file, registry->size);
        return status;
    }
    registry->lock.fd = memctl_move_aside(registry->lock.fd);
    registry->file = file;
    return mapped.inode == registry->lock.inode
               ? MEMCTL_OK
               : MEMCTL_FAIL(MEMCTL_SYSTEM, "%s was replaced meanwhile", path);
}

int memctl_registry_attach(struct memctl_registry *registry, const struct memctl_machine *machine)
{
    const size_t advert_bytes = sizeof(uint64_t) * MEMCTL_MAX_HOLDERS * MEMCTL_SLOTS_PER_BOX;
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);

    name_file(machine, &path);
    registry->n_boxes = machine->n_boxes;
    registry->size =
        sizeof(*registry->file) + machine->n_boxes * (sizeof(struct box) + advert_bytes);

    int status = map_file(registry, path.data);

    if (status == MEMCTL_OK)
        status = become_holder(registry);
    if (status != MEMCTL_OK)
        memctl_registry_detach(registry);
    return status;
}

/* Without the lock, others take this process for dead, and its sets get a fault when they stop. */
void memctl_registry_relock(struct memctl_registry *registry, const struct memctl_machine *machine)
{
    struct flock lock = byte_of(registry->holder);
    struct memctl_descriptor file;
    MEMCTL_TEXT(path, MEMCTL_PATH_SIZE);

    if (!registry->file || memctl_descriptor_is_ours(&registry->lock))
        return;
    name_file(machine, &path);
    if (open_file(path.data, registry->size, &file) != MEMCTL_OK)
        return;
    file.fd = memctl_move_aside(file.fd);
    if (file.inode == registry->lock.inode && fcntl(file.fd, F_OFD_SETLK, &lock) == 0)
        registry->lock = file;
    else
        close(file.fd);
}

void memctl_registry_detach(struct memctl_registry *registry)
{
    if (!registry->file)
        return;
    munmap(registry->file, registry->size);
    memctl_descriptor_close(&registry->lock);
    registry->file = NULL;
}
