#include "trace/flow.h"

enum {
    STEPS_AT_A_TIME = 1 << 17,
    BLOCKS_PER_PACKET = 10000,
    /* All queues may hold steps at once, so with many of them both limits come down to a share. */
    STEPS_IN_ALL_QUEUES = 1 << 22,
    SMALLEST_SHARE = 256,
    MAX_HEADER_PACKETS = 32,
};

/* An event that waits for the next FUP packet to say where it happened. */
struct pending_event {
    enum step_kind kind;
    uint64_t payload;
};

struct flow {
    const struct trace_piece *piece;
    struct packet_reader reader;
    struct walker walker;
    size_t share; /* of STEPS_IN_ALL_QUEUES */
    uint64_t last_address;
    uint64_t bits; /* of a TNT packet, whose last `bit_count` are still to be used */
    unsigned bit_count;
    bool started, finished;
    struct pending_event pending[4];
    unsigned pending_count;
};

typedef void packet_handler(struct flow *flow, const struct packet *packet);

struct flow *flow_create(const struct trace_context *context, const struct trace_piece *piece)
{
    struct flow *flow = NEW(struct flow, 1);
    flow->piece = piece;
    flow->share = MAX(STEPS_IN_ALL_QUEUES / context->queues.list.count, SMALLEST_SHARE);
    flow->walker.context = context;
    flow->walker.queue = &context->queues.list.items[piece->queue];
    flow->walker.clock.setup = &context->setup;
    flow->walker.is_64_bit = true;
    packet_reader_init(&flow->reader, context->queues.recording, flow->walker.queue,
                       piece->warm_up);
    return flow;
}

void flow_destroy(struct flow *flow)
{
    if (!flow)
        return;
    packet_reader_deinit(&flow->reader);
    free(flow);
}

/* Reads a packet, and takes in the time if it tells that. */
static inline bool read_packet(struct flow *flow, struct packet *packet)
{
    if (!packet_read(&flow->reader, packet))
        return false;
    if (packet_tells_time(packet))
        clock_advance(&flow->walker.clock, packet, &flow->reader);
    else
        flow->walker.clock.after_cyc = false;
    return true;
}

/* The address in a TIP or FUP, or 0. */
static uint64_t take_address(struct flow *flow, const struct packet *packet)
{
    if (!packet->detail)
        return 0;
    flow->last_address = packet_address(packet, flow->last_address);
    /* Of the jumps within missing code, only the far ones are worth another error. */
    if (flow->walker.lacks_code && !packet_has_whole_address(packet) &&
        !walker_has_code(&flow->walker, flow->last_address))
        return 0;
    return flow->last_address;
}

/* Takes in a packet that only changes how the code is read. False if it is another. */
static bool take_state(struct flow *flow, const struct packet *packet)
{
    if (packet->type == PACKET_MODE_EXEC)
        flow->walker.is_64_bit = packet->payload;
    else if (packet->type == PACKET_PIP)
        flow->walker.in_guest = packet->payload;
    else
        return packet_tells_time(packet);
    return true;
}

/* Reads the TIP of any kind that must come next. Any other packet is left to be read again. */
static bool read_tip(struct flow *flow, struct packet *tip)
{
    for (const struct packet *next; (next = packet_peek(&flow->reader, 0));) {
        bool is_tip = next->type >= PACKET_TIP && next->type <= PACKET_TIP_PGD;
        if (next->type == PACKET_OVF)
            return false;
        if (!is_tip && !take_state(flow, next))
            break;
        read_packet(flow, tip);
        if (is_tip)
            return true;
    }
    walker_fail(&flow->walker, TRACE_MISMATCH, NULL);
    return false;
}

static void resume_at(struct walker *walker, uint64_t address)
{
    walker->ip = address;
    walker->state = WALKER_WALKING;
    walker->lacks_code = false;
    clock_set_tracing(&walker->clock, true);
}

static void begin_at(struct walker *walker, uint64_t address)
{
    resume_at(walker, address);
    walker_reach_packet(walker);
    walker_note(walker, STEP_BRANCH, 0, address)->flags =
        IP_FLAG_BRANCH | IP_FLAG_TRACE_BEGIN | (walker->in_transaction ? IP_FLAG_IN_TX : 0);
}

static void stop_tracing(struct walker *walker)
{
    if (walker->state == WALKER_WALKING)
        walker->state = WALKER_IDLE;
    clock_set_tracing(&walker->clock, false);
}

static void renew_budget(struct flow *flow)
{
    flow->walker.budget = (unsigned)MIN(BLOCKS_PER_PACKET, flow->share);
}

/* Takes the next branch by a TNT bit, or else by a TIP that the CPU has held back behind the bit.
 */
static void follow_bit(struct flow *flow)
{
    struct walker *walker = &flow->walker;
    bool taken = flow->bits >> (flow->bit_count - 1) & 1;
    const struct block *block = walk_to_decision(walker, 0);
    if (!block)
        return;
    flow->bit_count -= block->exit != EXIT_INDIRECT;
    if (block->exit == EXIT_CONDITIONAL) {
        if (taken)
            walker_take(walker, block, block_target(block, walker->ip), 0);
        else
            walker_fall_through(walker, block);
        return;
    }
    uint64_t target = 0;
    bool is_explained = walker->missed_calls;
    if (block->exit == EXIT_INDIRECT) {
        struct packet tip;
        is_explained = !read_tip(flow, &tip);
        target = !is_explained && tip.type == PACKET_TIP ? take_address(flow, &tip) : 0;
        renew_budget(flow);
    } else if (taken && walker->context->setup.compresses_returns) {
        target = walker_return_address(walker);
    }
    if (target)
        walker_take(walker, block, target, 0);
    else if (is_explained)
        walker->state = WALKER_LOST;
    else
        walker_fail(walker, TRACE_MISMATCH, block);
}

static void on_tnt(struct flow *flow, const struct packet *packet)
{
    flow->bits = packet->payload;
    flow->bit_count = packet->detail;
}

static void on_tip(struct flow *flow, const struct packet *packet)
{
    struct walker *walker = &flow->walker;
    uint64_t target = take_address(flow, packet);
    if (walker->state != WALKER_WALKING) {
        if (target)
            begin_at(walker, target);
        return;
    }
    const struct block *block = walk_to_decision(walker, 0);
    if (block && (block->exit == EXIT_CONDITIONAL || !target))
        walker_fail(walker, TRACE_MISMATCH, block);
    else if (block)
        walker_take(walker, block, target, 0);
}

static void on_tip_pge(struct flow *flow, const struct packet *packet)
{
    uint64_t target = take_address(flow, packet);
    clock_set_tracing(&flow->walker.clock, true);
    if (target)
        begin_at(&flow->walker, target);
}

static void on_tip_pgd(struct flow *flow, const struct packet *packet)
{
    struct walker *walker = &flow->walker;
    uint64_t target = take_address(flow, packet);
    const struct block *block =
        walker->state == WALKER_WALKING ? walk_to_decision(walker, target) : NULL;
    if (block && block->exit == EXIT_CONDITIONAL && target != block_target(block, walker->ip))
        walker_fail(walker, TRACE_MISMATCH, block);
    else if (block)
        walker_take(walker, block, target, IP_FLAG_TRACE_END);
    stop_tracing(walker);
}

/* An interrupt, a fault or an aborted transaction took the CPU away from where the walker is. */
static void leave_asynchronously(struct flow *flow, bool aborted)
{
    struct walker *walker = &flow->walker;
    struct packet tip;
    if (!read_tip(flow, &tip))
        return;
    uint64_t from = walker->ip, target = take_address(flow, &tip);
    if (tip.type == PACKET_TIP_PGE) {
        begin_at(walker, target);
        return;
    }
    unsigned flags = aborted  ? IP_FLAG_TX_ABORT
                     : target ? IP_FLAG_CALL | IP_FLAG_ASYNC | IP_FLAG_INTERRUPT
                              : IP_FLAG_ASYNC;
    flags |= IP_FLAG_BRANCH | (tip.type == PACKET_TIP_PGD ? IP_FLAG_TRACE_END : 0);
    walker_reach_packet(walker);
    if (aborted) {
        bool exact = walker->clock.cycles_fresh;
        walker_note(walker, STEP_TRANSACTION, from, target)->flags = (uint16_t)flags;
        walker->clock.cycles_fresh = exact;
    }
    walker_note(walker, STEP_BRANCH, from, target)->flags = (uint16_t)flags;
    walker->ip = target;
    if (tip.type == PACKET_TIP_PGD)
        stop_tracing(walker);
}

static struct step *note_event(struct walker *walker, enum step_kind kind, uint64_t payload)
{
    walker_reach_packet(walker);
    struct step *step = walker_note(walker, kind, walker->ip, 0);
    step->payload = payload;
    step->flags = walker->in_transaction ? IP_FLAG_IN_TX : 0;
    return step;
}

static void on_fup(struct flow *flow, const struct packet *packet)
{
    struct walker *walker = &flow->walker;
    uint64_t address = take_address(flow, packet);
    unsigned count = flow->pending_count;
    flow->pending_count = 0;
    if (!address)
        return;
    bool has_branches = walker->context->setup.has_branches;
    bool after_overflow = walker->state != WALKER_WALKING && !walker->clock.tracing;
    if (!has_branches)
        walker->ip = address;
    else if (walker->state != WALKER_WALKING)
        begin_at(walker, address);
    else if (!walk_to_address(walker, address))
        return;

    bool aborted = false;
    for (const struct pending_event *event = flow->pending; event < flow->pending + count;
         event++) {
        if (event->kind == STEP_TRANSACTION) {
            aborted = event->payload & TSX_ABORTED;
            walker->in_transaction = event->payload == TSX_INSIDE;
        }
        if (!aborted)
            note_event(walker, event->kind, event->payload)->has_address = true;
    }
    if (has_branches && (aborted || (!count && !after_overflow)))
        leave_asynchronously(flow, aborted);
}

static void defer_event(struct flow *flow, enum step_kind kind, uint64_t payload)
{
    if (flow->pending_count < ARRAY_SIZE(flow->pending))
        flow->pending[flow->pending_count++] = (struct pending_event){kind, payload};
}

static void on_event(struct flow *flow, const struct packet *packet)
{
    enum step_kind kind = STEP_PTWRITE + (packet->type - PACKET_PTW);
    /* An MWAIT shares the FUP of the EXSTOP after it, and so does a PWRE between them. */
    if (packet->detail || kind == STEP_MWAIT || (kind == STEP_PWRE && flow->pending_count)) {
        defer_event(flow, kind, packet->payload);
        return;
    }
    for (unsigned i = 0; i < flow->pending_count; i++)
        note_event(&flow->walker, flow->pending[i].kind, flow->pending[i].payload);
    flow->pending_count = 0;
    note_event(&flow->walker, kind, packet->payload);
}

static void on_mode_tsx(struct flow *flow, const struct packet *packet)
{
    if (flow->walker.clock.tracing)
        defer_event(flow, STEP_TRANSACTION, packet->payload);
    else
        flow->walker.in_transaction = packet->payload == TSX_INSIDE;
}

static void on_cbr(struct flow *flow, const struct packet *packet)
{
    note_event(&flow->walker, STEP_CBR, packet->payload);
}

static void on_stop(struct flow *flow, const struct packet *packet UNUSED)
{
    stop_tracing(&flow->walker);
    flow->walker.in_transaction = flow->walker.clock.crystal.aligned = false;
}

static void on_damage(struct flow *flow, const struct packet *packet)
{
    struct walker *walker = &flow->walker;
    walker->clock.instructions = 0;
    walker_fail(walker,
                packet->type == PACKET_OVF   ? TRACE_OVERFLOW
                : packet->type == PACKET_BAD ? TRACE_BAD_PACKET
                                             : TRACE_UNREADABLE,
                NULL);
    clock_set_tracing(&walker->clock, false);
    walker->in_transaction = false;
    flow->pending_count = 0;
}

/* Where the CPU was at the PSB just read, or 0 if it was not tracing. */
static uint64_t peek_psb_address(struct flow *flow)
{
    uint64_t address = 0;
    bool in_header = true;
    const struct packet *packet;
    for (size_t i = 0; i < MAX_HEADER_PACKETS && (packet = packet_peek(&flow->reader, i)); i++) {
        if (packet->type == PACKET_FUP && in_header)
            address = packet->detail ? packet_address(packet, 0) : 0;
        else if (packet->type == PACKET_PSBEND)
            in_header = false;
        else if (packet->type == PACKET_TIP_PGE) /* some CPUs give an address ahead of it */
            return 0;
        else if (packet->type <= PACKET_PSB)
            break;
    }
    return address;
}

/* Reads up to the PSBEND, and returns the address given on the way, or 0. */
static uint64_t read_psb_header(struct flow *flow)
{
    struct walker *walker = &flow->walker;
    uint64_t address = 0;
    flow->last_address = 0;
    flow->pending_count = 0;
    walker->return_count = 0;
    walker->lacks_code = walker->missed_calls = walker->in_guest = false;
    struct packet packet = {0};
    for (const struct packet *next;
         packet.type != PACKET_PSBEND && (next = packet_peek(&flow->reader, 0));) {
        if (next->type == PACKET_FUP)
            address = take_address(flow, next);
        else if (next->type == PACKET_MODE_TSX)
            walker->in_transaction = next->payload == TSX_INSIDE;
        else if (next->type != PACKET_PSBEND && !take_state(flow, next))
            break;
        read_packet(flow, &packet);
    }
    if (address)
        resume_at(walker, address);
    return address;
}

static void note_psb(struct walker *walker, uint64_t position, uint64_t from, uint64_t to)
{
    walker_reach_packet(walker);
    walker->reached_tsc = walker->clock.last_tsc;
    walker_note(walker, STEP_PSB, from, to)->payload = position;
    if (walker->clock.cbr)
        walker_note(walker, STEP_CBR, from, to)->payload = walker->clock.cbr;
}

static void on_psb(struct flow *flow, const struct packet *packet)
{
    struct walker *walker = &flow->walker;
    uint64_t address = walker->state == WALKER_WALKING ? peek_psb_address(flow) : 0;
    if (address && walker->context->setup.has_branches)
        walk_to_address(walker, address);
    bool was_lost = walker->state == WALKER_LOST;
    address = read_psb_header(flow);
    /* As in perf, the address at which decoding recovers is a target and not a source. */
    note_psb(walker, packet->position, was_lost ? 0 : address, was_lost ? address : 0);
    flow->finished = packet->position >= flow->piece->end;
}

static void on_state(struct flow *flow, const struct packet *packet)
{
    take_state(flow, packet);
}

/* The piece before has reported the sync point that this one starts at, unless there is a gap. */
static void start(struct flow *flow)
{
    struct walker *walker = &flow->walker;
    struct packet packet;
    while (read_packet(flow, &packet) && packet.position < flow->piece->start) {
    }
    uint64_t address = read_psb_header(flow);
    walker_start(walker);
    if (flow->piece->after_gap)
        note_psb(walker, flow->piece->start, address, 0);
    walker->clock.cycles_fresh = false;
    flow->started = true;
}

bool flow_decode(struct flow *flow, struct code_cache *cache, step_list *steps)
{
    static packet_handler *const handlers[PACKET_CYC + 1] = {
        [PACKET_BAD] = on_damage,        [PACKET_UNREADABLE] = on_damage, [PACKET_OVF] = on_damage,
        [PACKET_TNT] = on_tnt,           [PACKET_TIP] = on_tip,           [PACKET_FUP] = on_fup,
        [PACKET_TIP_PGE] = on_tip_pge,   [PACKET_TIP_PGD] = on_tip_pgd,   [PACKET_STOP] = on_stop,
        [PACKET_PSB] = on_psb,           [PACKET_MODE_EXEC] = on_state,   [PACKET_PIP] = on_state,
        [PACKET_MODE_TSX] = on_mode_tsx, [PACKET_PTW] = on_event,         [PACKET_MWAIT] = on_event,
        [PACKET_PWRE] = on_event,        [PACKET_EXSTOP] = on_event,      [PACKET_PWRX] = on_event,
        [PACKET_CBR] = on_cbr,
    };
    steps->count = 0;
    flow->walker.steps = steps;
    flow->walker.cache = cache;
    if (!flow->started)
        start(flow);
    struct packet packet;
    for (size_t most = MIN(STEPS_AT_A_TIME, flow->share); !flow->finished && steps->count < most;) {
        if (flow->bit_count && flow->walker.state == WALKER_WALKING) {
            follow_bit(flow);
            continue;
        }
        flow->bit_count = 0;
        renew_budget(flow);
        if (!read_packet(flow, &packet) ||
            (packet.position >= flow->piece->end && packet.type != PACKET_PSB))
            flow->finished = true;
        else if (handlers[packet.type])
            handlers[packet.type](flow, &packet);
    }
    return !flow->finished;
}
