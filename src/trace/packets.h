/* Reads a queue's packets, up to the next gap, through a window of fixed size. The only user of
 * libipt. */
#pragma once

#include "trace/queues.h"

enum { PSB_SIZE = 16 };

enum packet_type {
    PACKET_OTHER,      /* of no use to us */
    PACKET_BAD,        /* the reader then goes on at the next PSB */
    PACKET_UNREADABLE, /* the file could not be read; nothing follows */
    /* Control flow */
    PACKET_TNT,
    PACKET_TIP,
    PACKET_TIP_PGE,
    PACKET_TIP_PGD,
    PACKET_FUP,
    PACKET_OVF,
    PACKET_STOP,
    /* State */
    PACKET_PSB,
    PACKET_PSBEND,
    PACKET_MODE_EXEC, /* the payload says whether the code is 64-bit */
    PACKET_MODE_TSX,
    PACKET_PIP, /* the payload says whether a guest runs */
    /* Events */
    PACKET_PTW,
    PACKET_MWAIT,
    PACKET_PWRE,
    PACKET_EXSTOP,
    PACKET_PWRX,
    /* Time, from here on */
    PACKET_CBR,
    PACKET_TSC,
    PACKET_TMA,
    PACKET_MTC,
    PACKET_CYC,
};

/* The payload of MODE.TSX. */
enum { TSX_INSIDE = 1, TSX_ABORTED = 2 };

struct packet {
    enum packet_type type;
    /* TNT: the number of branches. TIP, FUP: the number of address bits, where 49 means 48 and a
     * sign. TMA: the fast counter. PTW, EXSTOP: whether a FUP follows. */
    uint32_t detail;
    uint64_t payload, position;
};

struct packet_reader {
    const struct recording *recording;
    const struct trace_queue *queue;
    const struct trace_buffer *buffer; /* NULL at the end */
    uint64_t position;                 /* of the next byte to decode */
    uint64_t window_start, window_end;
    size_t window_size; /* may be lowered before the first read */
    uint8_t *window;
    struct pt_packet_decoder *decoder;
    bool seeking_psb;
    VEC(struct packet) ahead; /* decoded for packet_peek */
    size_t ahead_used;
};

extern const bool packets_can_be_decoded; /* false if built without libipt */

void packet_reader_init(struct packet_reader *reader, const struct recording *recording,
                        const struct trace_queue *queue, uint64_t position);
void packet_reader_deinit(struct packet_reader *reader);
/* The next packet that is not padding. False at a gap or the end. */
bool packet_read(struct packet_reader *reader, struct packet *packet);
/* What packet_read will give after DISTANCE others, or NULL if that is far off or in another
 * buffer. Valid until the next call. */
const struct packet *packet_peek(struct packet_reader *reader, size_t distance);

/* The offset of the first PSB, or SIZE. */
size_t psb_find(const uint8_t *bytes, size_t size);

/* The address that a TIP or FUP gives, which may be just the bits that differ from LAST. */
static inline uint64_t packet_address(const struct packet *packet, uint64_t last)
{
    if (packet->detail == 49)
        return packet->payload >> 47 ? packet->payload | ~0ULL << 48 : packet->payload;
    return packet->detail == 64 ? packet->payload
                                : (last & ~0ULL << packet->detail) | packet->payload;
}

static inline bool packet_has_whole_address(const struct packet *packet)
{
    return packet->detail > 48;
}

static inline bool packet_tells_time(const struct packet *packet)
{
    return packet->type >= PACKET_CBR;
}
