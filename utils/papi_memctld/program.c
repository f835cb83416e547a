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

/* ---- The program's code ---- */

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
    LONGEST_CODE = 16 + MEMCTL_BROKER_ROWS * (MEMCTL_MAX_COUNTERS + 1) * 13,
};

_Static_assert(LONGEST_CODE <= INT16_MAX, "a jump reaches any instruction");

struct code {
    const struct program *program;
    uint32_t n_events; /* that are in the program's map */
    int error;         /* the first errno */
    size_t n;
    struct bpf_insn at[LONGEST_CODE];
};

static void emit(struct code *code, int opcode, int destination, int source, size_t offset,
                 int32_t value)
{
    code->at[code->n++] = (struct bpf_insn){.code = (uint8_t)opcode,
                                            .dst_reg = (uint8_t)destination & 0xfU,
                                            .src_reg = (uint8_t)source & 0xfU,
                                            .off = (int16_t)offset,
                                            .imm = value};
}

static void emit_copy(struct code *code, int destination, int source)
{
    emit(code, BPF_ALU64 | BPF_MOV | BPF_X, destination, source, 0, 0);
}

/* Loads a 64-bit constant.  With a `meaning`, its halves are a map and an offset into it. */
static void emit_wide(struct code *code, int destination, int meaning, int32_t low, int32_t high)
{
    emit(code, BPF_LD | BPF_DW, destination, meaning, 0, low);
    emit(code, 0, 0, 0, 0, high);
}

static void emit_return(struct code *code, int32_t value)
{
    emit(code, BPF_ALU64 | BPF_MOV, RESULT, 0, 0, value);
    emit(code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void emit_password_check(struct code *code)
{
    emit(code, BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, ARGUMENTS,
         MEMCTL_BPF_PASSWORD_ARGUMENT * sizeof(uint64_t), 0);
    emit_wide(code, BPF_REG_3, 0, (int32_t)(uint32_t)MEMCTL_BPF_PASSWORD,
              (int32_t)(uint32_t)(MEMCTL_BPF_PASSWORD >> 32));
    emit(code, BPF_JMP | BPF_JEQ | BPF_X, BPF_REG_2, BPF_REG_3, 2, 0);
    emit_return(code, 0);
}

/* Puts an event into the map, and reads it in four instructions. */
static void emit_read(struct code *code, int event)
{
    const uint32_t key = code->n_events++;

    if (change_map(BPF_MAP_UPDATE_ELEM, code->program->events, &key, &event) != 0 && !code->error)
        code->error = errno;
    emit_wide(code, BPF_REG_1, BPF_PSEUDO_MAP_FD, code->program->events, 0);
    emit(code, BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, (int32_t)key);
    emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_read);
}

/* Another thread's run may interrupt this one, so no value replaces one that came meanwhile. */
static void emit_row(struct code *code, const struct program_row *row, size_t index)
{
    const size_t time = offsetof(struct memctl_result, enabled_ns);

    emit_wide(code, ROW, ADDRESS_IN_MAP, code->program->results_fd,
              (int32_t)(index * sizeof(struct memctl_result)));
    for (size_t i = 0; i < row->n_counters; i++) {
        const size_t count = offsetof(struct memctl_result, counts) + i * sizeof(uint64_t);

        emit(code, BPF_LDX | BPF_MEM | BPF_DW, FORMER, ROW, count, 0);
        if (row->leaders[i] != row->counters[i]) {
            emit_read(code, row->leaders[i]);
            emit(code, BPF_JMP | BPF_JGE, RESULT, 0, 4, -MEMCTL_LARGEST_ERRNO);
        }
        emit_read(code, row->counters[i]);
        emit_copy(code, BPF_REG_1, RESULT);
        emit_copy(code, RESULT, FORMER);
        emit(code, BPF_STX | BPF_XADD | BPF_DW, ROW, BPF_REG_1, count, COMPARE_AND_EXCHANGE);
    }
    emit(code, BPF_LDX | BPF_MEM | BPF_DW, RESULT, ROW, time, 0);
    emit(code, BPF_JMP | BPF_JSGE | BPF_X, RESULT, TIME, 1, 0); /* which also skips an error */
    emit(code, BPF_STX | BPF_XADD | BPF_DW, ROW, TIME, time, COMPARE_AND_EXCHANGE);
}

/* Emits the rows of the CPU that reads row `first`, from that one on. */
static void emit_cpu(struct code *code, struct program_row *rows, size_t first, size_t n)
{
    const size_t jump = code->n;
    uint64_t clock_id = 0;
    const int clock = clock_of_cpu(rows[first].cpu, &clock_id);

    if (clock < 0 && !code->error)
        code->error = errno;
    emit(code, BPF_JMP | BPF_JNE, RESULT, 0, 0, rows[first].cpu);
    emit_read(code, clock);
    emit_copy(code, TIME, RESULT);
    for (size_t i = first; i < n; i++)
        if (rows[i].n_counters > 0 && rows[i].cpu == rows[first].cpu) {
            emit_row(code, &rows[i], i);
            rows[i].clock_id = clock_id;
        }
    emit_return(code, MEMCTL_BPF_DONE);
    code->at[jump].off = (int16_t)(code->n - jump - 1);
}

/*
 * A counter is read only on its own CPU.  Newer kernels would let any CPU of the socket read it,
 * but without a lock, and two such reads at once could spoil the count for all of its users.
 */
static void compose(struct code *code, struct program_row *rows)
{
    const size_t n = code->program->n_rows;

    emit_password_check(code);
    emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_smp_processor_id);
    for (size_t i = 0; i < n; i++)
        if (rows[i].n_counters > 0 && rows[i].clock_id == 0 && !code->error)
            emit_cpu(code, rows, i, n);
    emit_return(code, MEMCTL_BPF_DONE);
}

/* ---- Its life ---- */

/* Only a program whose licence agrees with the kernel's may call the helper that reads. */
static int load(const struct program *program, struct program_row *rows)
{
    static const char licence[] = "Dual BSD/GPL";
    static struct code code;

    code.program = program;
    code.n = code.n_events = 0;
    code.error = 0;
    compose(&code, rows);

    struct {
        uint32_t type;
        uint32_t n_instructions;
        uint64_t instructions;
        uint64_t licence;
    } attributes = {MEMCTL_BPF_PROGRAM_TYPE, (uint32_t)code.n, (uintptr_t)code.at,
                    (uintptr_t)licence};

    errno = code.error;
    return code.error ? -1 : memctl_bpf(BPF_PROG_LOAD, &attributes, sizeof(attributes));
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
