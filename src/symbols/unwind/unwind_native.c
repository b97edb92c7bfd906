#include "symbols/unwind/unwind_native.h"

#include <libunwind.h>

/* On these hosts libunwind's register numbers are DWARF's. */
#if defined __x86_64__
#define NATIVE_ARCH (&arch_x86_64)
#elif defined __aarch64__
#define NATIVE_ARCH (&arch_arm64)
#else
#define NATIVE_ARCH ((const struct arch *)NULL)
#endif

/* Exported for remote unwinders, but in no installed header. */
#define search_table UNW_OBJ(dwarf_search_unwind_table)
int search_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                 unw_proc_info_t *info, int need_unwind_info, void *step);

/* We find the function's entry and show libunwind an index of just that row, so that a file needs
 * no .eh_frame_hdr. The row appears at this address, where no process has memory. */
enum { ROW_ADDRESS = 0x1000 };

/* An expression can loop for ever, but libunwind fetches each of its bytes through us. */
enum { SPARE_READS = 10000 };

struct native_unwinder {
    unw_addr_space_t space;
};

struct native_step {
    struct unwind_frame *frame;
    const struct unwind_section *frames;
    struct cfi_entry entry;
    uint64_t address; /* in the file: libunwind sees the code where it was linked */
    size_t reads_left;
    bool parsing, found;
};

static int find_procedure(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_unwind_info, void *context)
{
    struct native_step *step = context;
    uint64_t base = step->frames->address + step->entry.position;
    unw_dyn_info_t table = {
        .start_ip = step->entry.start,
        .end_ip = step->entry.end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = base, .table_data = ROW_ADDRESS, .table_len = 1},
    };
    if (ip < table.start_ip || ip >= table.end_ip)
        return -UNW_ENOINFO;
    step->parsing = true;
    int status = search_table(space, ip, &table, info, need_unwind_info, step);
    step->parsing = false;
    step->found |= need_unwind_info && !status;
    return status;
}

/* libunwind reads aligned words, which may reach over either end of the section. */
static bool read_frames(const struct native_step *step, uint64_t address, unw_word_t *value)
{
    uint8_t bytes[sizeof *value] = {0};
    bool inside = false;
    for (size_t i = 0; i < sizeof bytes; i++) {
        uint64_t position = address + i - step->frames->address;
        if (position < step->frames->size) {
            bytes[i] = step->frames->bytes[position];
            inside = true;
        }
    }
    memcpy(value, bytes, sizeof bytes);
    return inside;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *context)
{
    (void)space;
    struct native_step *step = context;
    if (write || !step->reads_left)
        return -UNW_EINVAL;
    step->reads_left--;
    if (step->parsing && address == ROW_ADDRESS) {
        int32_t row[2] = {
            (int32_t)(step->entry.start - step->frames->address - step->entry.position), 0};
        memcpy(value, row, sizeof *value);
        return 0;
    }
    /* While parsing it also fetches the personality routine's address, which nothing uses. */
    if (read_frames(step, address, value) || step->parsing)
        return 0;
    uint64_t word;
    if (!unwind_frame_read(step->frame, address, &word))
        return -UNW_EINVAL;
    *value = (unw_word_t)word;
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *context)
{
    (void)space;
    const struct native_step *step = context;
    const struct unwind_frame *frame = step->frame;
    /* The program counter follows the others. libunwind takes its first frame to be interrupted,
     * so for a return address it is given the call's last byte. */
    int count = frame->arch->unwinding->register_count;
    if (write || number < 0 || number > count ||
        (number < count && !unwind_frame_knows(frame, (unsigned)number)))
        return -UNW_EBADREG;
    *value = number == count ? step->address : frame->registers[number];
    return 0;
}

static void put_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
    (void)space, (void)info, (void)context;
}

static int no_dynamic_list(unw_addr_space_t space, unw_word_t *address, void *context)
{
    (void)space, (void)context;
    *address = 0;
    return -UNW_ENOINFO;
}

static int no_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value,
                             int write, void *context)
{
    (void)space, (void)number, (void)write, (void)context;
    *value = 0;
    return -UNW_EBADREG;
}

bool native_unwinder_handles(const struct arch *arch)
{
    return arch && arch == NATIVE_ARCH;
}

struct native_unwinder *native_unwinder_create(void)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = put_procedure,
        .get_dyn_info_list_addr = no_dynamic_list,
        .access_mem = access_memory,
        .access_reg = access_register,
        .access_fpreg = no_float_register,
    };
    struct native_unwinder *native = NEW(struct native_unwinder, 1);
    native->space = unw_create_addr_space(&accessors, 0);
    if (!native->space)
        out_of_memory();
    /* Its cache is keyed by address, and we pass it frames of many processes. */
    unw_set_caching_policy(native->space, UNW_CACHE_NONE);
    return native;
}

void native_unwinder_destroy(struct native_unwinder *native)
{
    if (native)
        unw_destroy_addr_space(native->space);
    free(native);
}

static void take_registers(unw_cursor_t *cursor, struct unwind_frame *frame, bool is_signal_frame)
{
    struct unwind_frame caller = *frame;
    for (unsigned i = 0; i < frame->arch->unwinding->register_count; i++) {
        unw_word_t value;
        unw_save_loc_t slot;
        if (!unw_get_reg(cursor, (unw_regnum_t)i, &value))
            unwind_frame_set(&caller, i, value);
        else if (unw_get_save_loc(cursor, (int)i, &slot) || slot.type != UNW_SLT_MEMORY ||
                 slot.u.addr >= frame->stack_start) /* a popped register keeps its value */
            caller.known &= ~(1ULL << i);
    }
    unw_word_t pc = 0;
    unw_get_reg(cursor, UNW_REG_IP, &pc);
    caller.pc = pc;
    caller.is_return = !is_signal_frame;
    caller.saw_end_of_dump = frame->saw_end_of_dump;
    *frame = caller;
}

enum unwind_step native_unwinder_step(struct native_unwinder *native, struct unwind_frame *frame,
                                      const struct unwind_tables *tables, uint64_t offset)
{
    if (!native_unwinder_handles(frame->arch) || tables->arch != frame->arch || frame->swapped)
        return STEP_TOO_HARD;
    uint64_t address = object_offset_to_address(tables->object, offset - frame->is_return);
    struct native_step step = {
        .frame = frame, .frames = &tables->eh_frame.frames, .address = address};
    /* libunwind trusts its input, so it sees only entries that we can read ourselves. */
    struct unwind_rule rule;
    if (!cfi_find_entry(&tables->eh_frame, address, &step.entry) ||
        step.entry.return_column > frame->arch->unwinding->register_count ||
        !cfi_rule_at(&tables->eh_frame, &step.entry, address, &rule) || rule.is_suspect)
        return STEP_TOO_HARD;
    step.reads_left = SPARE_READS + cursor_left(&step.entry.program);
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, native->space, &step))
        return STEP_FAILED;
    int status = unw_step(&cursor);
    if (!step.found) /* it only guessed */
        return STEP_FAILED;
    if (status <= 0)
        return status || frame->saw_end_of_dump ? STEP_FAILED : STEP_OUTERMOST;
    take_registers(&cursor, frame, step.entry.is_signal_frame);
    return STEP_TAKEN;
}
