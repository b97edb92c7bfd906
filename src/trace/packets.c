#include "trace/packets.h"

#include "config.h"

#ifdef HAVE_LIBIPT
#include <intel-pt.h>
#endif

enum { WINDOW_SIZE = 1 << 15, MAX_PEEK = 1 << 16 };

size_t psb_find(const uint8_t *bytes, size_t size)
{
    static const char psb[] = "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82";
    const uint8_t *found = memmem(bytes, size, psb, PSB_SIZE);
    if (!found)
        return size;
    /* The packet before may end in the same bytes; the one after cannot start with them. */
    size_t at = (size_t)(found - bytes);
    while (size - at >= PSB_SIZE + 2 && !memcmp(bytes + at + PSB_SIZE, psb, 2))
        at += 2;
    return at;
}

#ifdef HAVE_LIBIPT

const bool packets_can_be_decoded = true;

/* The sizes of the event trace packets CFE and EVD, which libipt may not know. */
static int size_of_unknown(struct pt_packet_unknown *unknown UNUSED, const struct pt_config *config,
                           const uint8_t *at, void *context UNUSED)
{
    if (config->end - at < 2 || at[0] != 0x02 || (at[1] != 0x13 && at[1] != 0x53))
        return -pte_bad_opc;
    int size = at[1] == 0x13 ? 4 : 11;
    return config->end - at < size ? -pte_eos : size;
}

static void close_decoder(struct packet_reader *reader)
{
    pt_pkt_free_decoder(reader->decoder);
    reader->decoder = NULL;
}

static void open_decoder(struct packet_reader *reader)
{
    struct pt_config config;
    pt_config_init(&config);
    config.begin = reader->window;
    config.end = reader->window + (reader->window_end - reader->window_start);
    config.decode.callback = size_of_unknown;
    reader->decoder = pt_pkt_alloc_decoder(&config);
    if (!reader->decoder)
        out_of_memory();
    pt_pkt_sync_set(reader->decoder, reader->position - reader->window_start);
}

/* perf passes these payloads on as they are: the bytes after a two-byte opcode. */
static uint64_t raw_payload(const uint8_t *bytes, unsigned size)
{
    uint64_t payload = 0;
    while (size > 2)
        payload = payload << 8 | bytes[--size];
    return payload;
}

static void translate(const struct pt_packet *from, const uint8_t *bytes, struct packet *to)
{
    static const uint8_t address_bits[8] = {0, 16, 32, 49, 48, 0, 64, 0};
    static const enum packet_type types[] = {
        [ppt_psb] = PACKET_PSB,     [ppt_psbend] = PACKET_PSBEND,   [ppt_fup] = PACKET_FUP,
        [ppt_tip] = PACKET_TIP,     [ppt_tip_pge] = PACKET_TIP_PGE, [ppt_tip_pgd] = PACKET_TIP_PGD,
        [ppt_tnt_8] = PACKET_TNT,   [ppt_tnt_64] = PACKET_TNT,      [ppt_mode] = PACKET_MODE_TSX,
        [ppt_pip] = PACKET_PIP,     [ppt_cbr] = PACKET_CBR,         [ppt_tsc] = PACKET_TSC,
        [ppt_tma] = PACKET_TMA,     [ppt_mtc] = PACKET_MTC,         [ppt_cyc] = PACKET_CYC,
        [ppt_stop] = PACKET_STOP,   [ppt_ovf] = PACKET_OVF,         [ppt_exstop] = PACKET_EXSTOP,
        [ppt_mwait] = PACKET_MWAIT, [ppt_pwre] = PACKET_PWRE,       [ppt_pwrx] = PACKET_PWRX,
        [ppt_ptw] = PACKET_PTW,
    };
    const __typeof__(from->payload) *is = &from->payload;
    to->type = from->type < ARRAY_SIZE(types) ? types[from->type] : PACKET_OTHER;
    to->detail = 0;
    switch (to->type) {
    case PACKET_TNT:
        to->detail = is->tnt.bit_size;
        to->payload = is->tnt.payload;
        break;
    case PACKET_TIP ... PACKET_FUP:
        to->detail = address_bits[is->ip.ipc & 7];
        to->payload = is->ip.ip;
        break;
    case PACKET_CYC:
        to->payload = is->cyc.value;
        break;
    case PACKET_MTC:
        to->payload = is->mtc.ctc;
        break;
    case PACKET_TSC:
        to->payload = is->tsc.tsc;
        break;
    case PACKET_TMA:
        to->detail = is->tma.fc;
        to->payload = is->tma.ctc;
        break;
    case PACKET_MODE_TSX:
        to->type = is->mode.leaf == pt_mol_exec ? PACKET_MODE_EXEC : PACKET_MODE_TSX;
        to->payload = is->mode.leaf == pt_mol_exec ? is->mode.bits.exec.csl
                                                   : bytes[1] & (TSX_INSIDE | TSX_ABORTED);
        break;
    case PACKET_PIP:
        to->payload = is->pip.nr;
        break;
    case PACKET_PTW:
        to->detail = is->ptw.ip;
        to->payload = is->ptw.payload;
        break;
    default:
        to->detail = to->type == PACKET_EXSTOP && is->exstop.ip;
        to->payload = raw_payload(bytes, from->size);
        break;
    }
}

/* Returns the packet's size, or 0 if it is bad. */
static unsigned decode(struct packet_reader *reader, struct packet *packet)
{
    if (!reader->decoder)
        open_decoder(reader);
    struct pt_packet decoded;
    if (pt_pkt_next(reader->decoder, &decoded, sizeof decoded) <= 0)
        return 0;
    translate(&decoded, reader->window + (reader->position - reader->window_start), packet);
    return decoded.size;
}

#else

const bool packets_can_be_decoded = false;

static void close_decoder(struct packet_reader *reader UNUSED)
{
}

static unsigned decode(struct packet_reader *reader UNUSED, struct packet *packet UNUSED)
{
    return 0;
}

#endif

void packet_reader_init(struct packet_reader *reader, const struct recording *recording,
                        const struct trace_queue *queue, uint64_t position)
{
    *reader = (struct packet_reader){.recording = recording,
                                     .queue = queue,
                                     .buffer = trace_buffer_from(queue, position),
                                     .position = position,
                                     .window_size = WINDOW_SIZE};
}

void packet_reader_deinit(struct packet_reader *reader)
{
    close_decoder(reader);
    free(reader->window);
    vec_deinit(&reader->ahead);
}

static uint64_t buffer_end(const struct packet_reader *reader)
{
    return reader->buffer->position + reader->buffer->size;
}

/* Sees to it that the window holds the next packet whole, if the buffer does. */
static bool fill_window(struct packet_reader *reader)
{
    const struct trace_buffer *buffer = reader->buffer;
    if (reader->position + 2 * (uint64_t)PSB_SIZE <= reader->window_end ||
        reader->window_end == buffer_end(reader))
        return true;
    if (!reader->window)
        reader->window = xmalloc(reader->window_size);
    close_decoder(reader);
    size_t size = MIN(buffer_end(reader) - reader->position, reader->window_size);
    reader->window_start = reader->position;
    reader->window_end = reader->position + size;
    struct error ignored;
    return recording_read(reader->recording,
                          buffer->locator + (reader->position - buffer->position), reader->window,
                          size, &ignored);
}

static void seek_psb(struct packet_reader *reader)
{
    size_t left = reader->window_end - reader->position;
    size_t skipped = psb_find(reader->window + (reader->position - reader->window_start), left);
    reader->seeking_psb = skipped == left;
    if (reader->seeking_psb && reader->window_end != buffer_end(reader))
        skipped -= PSB_SIZE;
    reader->position += skipped;
    close_decoder(reader);
}

static bool read_in_buffer(struct packet_reader *reader, struct packet *packet)
{
    while (reader->buffer && reader->position < buffer_end(reader)) {
        uint64_t position = reader->position;
        unsigned size = 0;
        if (!fill_window(reader)) {
            *packet = (struct packet){.type = PACKET_UNREADABLE};
            reader->buffer = NULL;
        } else if (reader->seeking_psb) {
            seek_psb(reader);
            continue;
        } else if (!(size = decode(reader, packet))) {
            *packet = (struct packet){.type = PACKET_BAD};
            reader->seeking_psb = true;
            size = 1;
        }
        reader->position += size;
        packet->position = position;
        if (packet->type != PACKET_OTHER)
            return true;
    }
    return false;
}

static void enter_next_buffer(struct packet_reader *reader)
{
    const struct trace_buffer *next = reader->buffer + 1;
    const struct trace_buffer *end = reader->queue->buffers.items + reader->queue->buffers.count;
    while (next < end && !next->size)
        next++;
    reader->buffer = next < end && !next->after_gap ? next : NULL;
    if (reader->buffer)
        reader->position = next->position;
}

bool packet_read(struct packet_reader *reader, struct packet *packet)
{
    if (reader->ahead_used < reader->ahead.count) {
        *packet = reader->ahead.items[reader->ahead_used++];
        return true;
    }
    for (; reader->buffer; enter_next_buffer(reader))
        if (read_in_buffer(reader, packet))
            return true;
    return false;
}

const struct packet *packet_peek(struct packet_reader *reader, size_t distance)
{
    size_t unused = reader->ahead.count - reader->ahead_used;
    if (reader->ahead_used > unused) {
        memmove(reader->ahead.items, reader->ahead.items + reader->ahead_used,
                unused * sizeof(struct packet));
        reader->ahead.count = unused;
        reader->ahead_used = 0;
    }
    for (; unused <= distance; unused++, reader->ahead.count++) {
        vec_reserve(&reader->ahead, 1);
        if (unused == MAX_PEEK ||
            !read_in_buffer(reader, &reader->ahead.items[reader->ahead.count]))
            return NULL;
    }
    return &reader->ahead.items[reader->ahead_used + distance];
}
