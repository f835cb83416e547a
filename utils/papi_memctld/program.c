/* SPDX-License-Identifier: BSD-3-Clause */
#include "program.h"

#include <errno.h>
#include <linux/bpf.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "clocks.h"

/* The parts of the kernel's interface that the headers of older systems lack. */
enum {
    COMMAND_FREEZE = 22,
    MAP_MAPPABLE = 1 << 10,
    RAW_TRACEPOINT_PROGRAM = 17,
    ADDRESS_IN_MAP = 2,
    COMPARE_AND_EXCHANGE = 0xf1,
};

/* ---- Maps ---- */

static int create_map(uint32_t type, size_t value_size, size_t n_values, uint32_t flags)
{
    uint32_t attributes[] = {type, sizeof(uint32_t), (uint32_t)value_size, (uint32_t)n_values,
                             flags};

    return memctl_bpf(BPF_MAP_CREATE, attributes, sizeof(attributes));
}

static int change_map(int command, int map, const uint32_t *key, const void *value)
{
    struct {
        uint32_t map;
        uint32_t unused;
        uint64_t key;
        uint64_t value;
    } attributes = {(uint32_t)map, 0, (uintptr_t)key, (uintptr_t)value};

    return memctl_bpf(command, &attributes, sizeof(attributes));
}

/* ---- The program's text ---- */

enum {
    RESULT = BPF_REG_0,
    ARGUMENTS = BPF_REG_1,
    FORMER = BPF_REG_6,
    ROW = BPF_REG_7,
    TIME = BPF_REG_8,
};

/* A counter with its leader takes at most 13 instructions, and a row with its CPU 13 more. */
enum {
    EVENTS_PER_ROW = 2 * MEMCTL_MAX_COUNTERS + 1,
    LONGEST_TEXT = 16 + MEMCTL_BROKER_ROWS * (MEMCTL_MAX_COUNTERS + 1) * 13,
};

_Static_assert(LONGEST_TEXT <= INT16_MAX, "a jump reaches any instruction");

struct text {
    const struct program *program;
    uint32_t n_events; /* that are in the program's map */
    int error;         /* the first errno */
    size_t n;
    struct bpf_insn at[LONGEST_TEXT];
};

static void emit(struct text *text, int code, int target, int source, size_t offset, int32_t value)
{
    text->at[text->n++] = (struct bpf_insn){.code = (uint8_t)code,
                                            .dst_reg = (uint8_t)target & 0xfU,
                                            .src_reg = (uint8_t)source & 0xfU,
                                            .off = (int16_t)offset,
                                            .imm = value};
}

static void emit_copy(struct text *text, int target, int source)
{
    emit(text, BPF_ALU64 | BPF_MOV | BPF_X, target, source, 0, 0);
}

/* Loads a 64-bit constant.  With a `meaning`, its halves are a map and an offset into it. */
static void emit_wide(struct text *text, int target, int meaning, int32_t low, int32_t high)
{
    emit(text, BPF_LD | BPF_DW, target, meaning, 0, low);
    emit(text, 0, 0, 0, 0, high);
}

static void emit_return(struct text *text, int32_t value)
{
    emit(text, BPF_ALU64 | BPF_MOV, RESULT, 0, 0, value);
    emit(text, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void emit_password_check(struct text *text)
{
    emit(text, BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, ARGUMENTS,
         MEMCTL_BPF_PASSWORD_ARGUMENT * sizeof(uint64_t), 0);
    emit_wide(text, BPF_REG_3, 0, (int32_t)(uint32_t)MEMCTL_BPF_PASSWORD,
              (int32_t)(uint32_t)(MEMCTL_BPF_PASSWORD >> 32));
    emit(text, BPF_JMP | BPF_JEQ | BPF_X, BPF_REG_2, BPF_REG_3, 2, 0);
    emit_return(text, 0);
}

/* Puts an event into the map, and reads it in four instructions. */
static void emit_read(struct text *text, int event)
{
    const uint32_t key = text->n_events++;

    if (change_map(BPF_MAP_UPDATE_ELEM, text->program->events, &key, &event) != 0 && !text->error)
        text->error = errno;
    emit_wide(text, BPF_REG_1, BPF_PSEUDO_MAP_FD, text->program->events, 0);
    emit(text, BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, (int32_t)key);
    emit(text, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_read);
}

/* Another thread's run may interrupt this one, so no value replaces one that came meanwhile. */
static void emit_row(struct text *text, const struct program_row *row, size_t index)
{
    const size_t time = offsetof(struct memctl_result, enabled_ns);

    emit_wide(text, ROW, ADDRESS_IN_MAP, text->program->results_fd,
              (int32_t)(index * sizeof(struct memctl_result)));
    for (size_t i = 0; i < row->n_counters; i++) {
        const size_t count = offsetof(struct memctl_result, counts) + i * sizeof(uint64_t);

        emit(text, BPF_LDX | BPF_MEM | BPF_DW, FORMER, ROW, count, 0);
        if (row->leaders[i] != row->counters[i]) {
            emit_read(text, row->leaders[i]);
            emit(text, BPF_JMP | BPF_JGE, RESULT, 0, 4, -MEMCTL_LARGEST_ERRNO);
        }
        emit_read(text, row->counters[i]);
        emit_copy(text, BPF_REG_1, RESULT);
        emit_copy(text, RESULT, FORMER);
        emit(text, BPF_STX | BPF_XADD | BPF_DW, ROW, BPF_REG_1, count, COMPARE_AND_EXCHANGE);
    }
    emit(text, BPF_LDX | BPF_MEM | BPF_DW, RESULT, ROW, time, 0);
    emit(text, BPF_JMP | BPF_JSGE | BPF_X, RESULT, TIME, 1, 0); /* which also skips an error */
    emit(text, BPF_STX | BPF_XADD | BPF_DW, ROW, TIME, time, COMPARE_AND_EXCHANGE);
}

/* Emits the rows of the CPU that reads row `first`, from that one on. */
static void emit_cpu(struct text *text, struct program_row *rows, size_t first, size_t n)
{
    const size_t jump = text->n;
    uint64_t clock_id = 0;
    const int clock = clock_of_cpu(rows[first].cpu, &clock_id);

    if (clock < 0 && !text->error)
        text->error = errno;
    emit(text, BPF_JMP | BPF_JNE, RESULT, 0, 0, rows[first].cpu);
    emit_read(text, clock);
    emit_copy(text, TIME, RESULT);
    for (size_t i = first; i < n; i++)
        if (rows[i].n_counters > 0 && rows[i].cpu == rows[first].cpu) {
            emit_row(text, &rows[i], i);
            rows[i].clock_id = clock_id;
        }
    emit_return(text, MEMCTL_BPF_DONE);
    text->at[jump].off = (int16_t)(text->n - jump - 1);
}

/*
 * A counter is read only on its own CPU.  Newer kernels would let any CPU of the socket read it,
 * but without a lock, and two such reads at once could spoil the count for all of its users.
 */
static void compose(struct text *text, struct program_row *rows)
{
    const size_t n = text->program->n_rows;

    emit_password_check(text);
    emit(text, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_smp_processor_id);
    for (size_t i = 0; i < n; i++)
        if (rows[i].n_counters > 0 && rows[i].clock_id == 0 && !text->error)
            emit_cpu(text, rows, i, n);
    emit_return(text, MEMCTL_BPF_DONE);
}

/* ---- Its life ---- */

/* The kernel keeps the helper that reads a counter for programs whose licence agrees with its own.
 */
static int load(const struct program *program, struct program_row *rows)
{
    static const char licence[] = "Dual BSD/GPL";
    static struct text text;

    text.program = program;
    text.n = text.n_events = 0;
    text.error = 0;
    compose(&text, rows);

    struct {
        uint32_t type;
        uint32_t n_instructions;
        uint64_t instructions;
        uint64_t licence;
    } attributes = {RAW_TRACEPOINT_PROGRAM, (uint32_t)text.n, (uintptr_t)text.at,
                    (uintptr_t)licence};

    errno = text.error;
    return text.error ? -1 : memctl_bpf(BPF_PROG_LOAD, &attributes, sizeof(attributes));
}

void program_revoke(struct program *program)
{
    const int fds[] = {program->events, program->results_fd, program->fd};

    for (size_t i = 0; i < MEMCTL_COUNT(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    if (program->results)
        munmap(program->results, program->n_rows * sizeof(*program->results));
    *program = NO_PROGRAM;
}

int program_load(struct program_row *rows, size_t n_rows, struct program *program)
{
    const size_t size = n_rows * sizeof(*program->results);
    void *results = MAP_FAILED;

    *program = NO_PROGRAM;
    program->n_rows = n_rows;
    program->events =
        create_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(int), n_rows * EVENTS_PER_ROW, 0);
    if (program->events >= 0)
        program->results_fd = create_map(BPF_MAP_TYPE_ARRAY, size, 1, MAP_MAPPABLE);
    if (program->results_fd >= 0 &&
        change_map(COMMAND_FREEZE, program->results_fd, NULL, NULL) == 0)
        results = mmap(NULL, size, PROT_READ, MAP_SHARED, program->results_fd, 0);
    if (results != MAP_FAILED) {
        program->results = results;
        program->fd = load(program, rows);
    }
    if (program->fd >= 0)
        return MEMCTL_OK;

    const int error = errno;

    program_revoke(program);
    return MEMCTL_FAIL_ERRNO(error, "cannot load a BPF program");
}

/* The trial counts a CPU's clock. */
bool program_is_possible(void)
{
    struct program_row row = {.cpu = sched_getcpu(), .n_counters = 1};
    struct program program;
    uint64_t id = 0;

    row.counters[0] = row.leaders[0] = clock_of_cpu(row.cpu, &id);

    const bool is_loaded = program_load(&row, 1, &program) == MEMCTL_OK;
    const bool has_run = is_loaded && memctl_bpf_run(program.fd, row.cpu) == 0;

    program_revoke(&program);
    clocks_close();
    return has_run;
}
