/* SPDX-License-Identifier: BSD-3-Clause */
#include "record/symbols.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"

enum {
    MAX_CACHED_FILES = 256
};

/* The names are copies, so a file that is overwritten during the run does no harm. */
struct symbols {
    struct stat file; /* zeros if it could not be opened */
    struct symbol whole_file;
    struct symbol *at; /* by offset */
    size_t n;
    size_t n_users;
};

/* The C++ ABI's demangler, from libstdc++, which has no header for C. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

char *demangled(const char *name)
{
    /* Without the prefix, a C function named f would be taken for the type float. */
    char *text = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;

    return text ? text : must(strdup(name));
}

/* ---- Reading a file ---- */

static bool find_offset(Elf *elf, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    return false;
}

static void add_functions(struct symbols *symbols, Dwfl_Module *module)
{
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
    const int n = elf ? dwfl_module_getsymtab(module) : 0;

    for (int i = 0; i < n; i++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        uint64_t offset = 0;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);

        if (!name || !name[0] || GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_size == 0 ||
            entry.st_shndx == SHN_UNDEF || !find_offset(elf, address - bias, &offset))
            continue;
        symbols->at = grow(symbols->at, symbols->n, sizeof(*symbols->at));
        /* A symbol's version follows an @. */
        symbols->at[symbols->n++] = (struct symbol){
            offset, entry.st_size, must(strndup(name, strcspn(name + 1, "@") + 1)), NO_FUNCTION};
    }
}

/* Of aliases, the search finds the last.  That is the plainest: write rather than __libc_write. */
static int by_offset(const void *a, const void *b)
{
    const struct symbol *x = a, *y = b;

    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;

    const size_t x_length = strlen(x->name), y_length = strlen(y->name);

    if (x_length != y_length)
        return x_length > y_length ? -1 : 1;
    return strcmp(y->name, x->name);
}

/* Debug files are found by build id, which unlike libdw's standard search asks no server. */
static void read_functions(struct symbols *symbols, const char *path, int fd)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *session = must(dwfl_begin(&callbacks));
    Dwfl_Module *module = dwfl_report_elf(session, path, path, fd, 0, true);

    dwfl_report_end(session, NULL, NULL);
    if (module)
        add_functions(symbols, module);
    else
        close(fd);
    dwfl_end(session);
    if (symbols->at)
        qsort(symbols->at, symbols->n, sizeof(*symbols->at), by_offset);
}

/* An overlay file system may change the high bits of an inode's number. */
static int open_if_same(const char *path, uint64_t inode, struct stat *file)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd >= 0 && fstat(fd, file) == 0 && S_ISREG(file->st_mode) &&
        (uint32_t)file->st_ino == (uint32_t)inode)
        return fd;
    if (fd >= 0)
        close(fd);
    *file = (struct stat){0};
    return -1;
}

/* A process in a container has paths of its own, which can be followed while it lives. */
static int open_mapped(pid_t pid, const struct mapped_code *code, struct stat *file)
{
    char inside[PATH_MAX + 32];

    if (code->inode == 0)
        return -1;
    snprintf(inside, sizeof(inside), "/proc/%d/root%s", pid, code->path);

    const int fd = open_if_same(code->path, code->inode, file);

    return fd >= 0 ? fd : open_if_same(inside, code->inode, file);
}

/* ---- The cache ---- */

static void name_file(struct memctl_text *name, const char *path)
{
    if (path[0] == '[')
        memctl_text_add(name, "%s", path);
    else
        memctl_text_add(name, "[%s]", strcmp(path, "//anon") ? basename(path) : "generated code");
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct symbols *add_symbols(struct symbol_cache *cache, const struct stat *file,
                                   const char *name)
{
    struct symbols *symbols = allocate(sizeof(*symbols));

    *symbols = (struct symbols){
        .file = *file,
        .whole_file = {.name = must(strdup(name)), .function = NO_FUNCTION},
        .n_users = 1,
    };
    if (cache->n >= MAX_CACHED_FILES)
        symbol_cache_trim(cache);
    cache->at = grow(cache->at, cache->n, sizeof(struct symbols *));
    cache->at[cache->n++] = symbols;
    return symbols;
}

struct symbols *symbols_acquire(struct symbol_cache *cache, pid_t pid,
                                const struct mapped_code *code)
{
    MEMCTL_TEXT(name, NAME_MAX + 32);
    struct stat file = {0};
    const int fd = open_mapped(pid, code, &file);

    name_file(&name, code->path);
    for (size_t i = 0; i < cache->n; i++) {
        struct symbols *known = cache->at[i];

        if (is_same_file(&known->file, &file) && strcmp(known->whole_file.name, name.data) == 0) {
            if (fd >= 0)
                close(fd);
            known->n_users++;
            return known;
        }
    }

    struct symbols *symbols = add_symbols(cache, &file, name.data);

    if (fd >= 0)
        read_functions(symbols, code->path, fd);
    return symbols;
}

void symbols_release(struct symbols *symbols)
{
    if (symbols)
        symbols->n_users--;
}

struct symbol *symbols_at(struct symbols *symbols, uint64_t offset)
{
    size_t low = 0, high = symbols->n;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (symbols->at[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0 && offset - symbols->at[low - 1].offset < symbols->at[low - 1].size)
        return &symbols->at[low - 1];
    return &symbols->whole_file;
}

static void free_symbols(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->n; i++)
        free(symbols->at[i].name);
    free(symbols->at);
    free(symbols->whole_file.name);
    free(symbols);
}

void symbol_cache_trim(struct symbol_cache *cache)
{
    size_t n_kept = 0;

    for (size_t i = 0; i < cache->n; i++)
        if (cache->at[i]->n_users > 0)
            cache->at[n_kept++] = cache->at[i];
        else
            free_symbols(cache->at[i]);
    cache->n = n_kept;
}
