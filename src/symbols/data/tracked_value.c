#include "symbols/data/tracked_value.h"

#include "symbols/data/type_place.h"

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* A stride that covers both. */
static uint32_t common_stride(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a > UINT32_MAX ? 1 : (uint32_t)a;
}

static bool is_constant(struct tracked_value value)
{
    return value.kind == TRACKED_NUMBER && !value.stride;
}

struct tracked_value tracked_add(struct tracked_value a, struct tracked_value b)
{
    if (a.kind == TRACKED_DISTANCE || b.kind == TRACKED_DISTANCE)
        return (struct tracked_value){.kind = TRACKED_DISTANCE};
    if (a.kind != TRACKED_NUMBER && b.kind != TRACKED_NUMBER)
        return tracked_unknown(0);
    struct tracked_value sum = b.kind != TRACKED_NUMBER || is_constant(a) ? b : a;
    sum.offset = (int64_t)((uint64_t)a.offset + (uint64_t)b.offset);
    if (is_constant(a) || is_constant(b))
        return sum;
    /* Compilers multiply by adding multiples of one number. */
    bool is_multiple = a.origin && a.origin == b.origin && a.times != -b.times;
    sum.times = is_multiple ? a.times + b.times : 0;
    sum.origin = is_multiple ? a.origin : 0;
    sum.stride =
        is_multiple ? common_stride(magnitude(sum.times), 0) : common_stride(a.stride, b.stride);
    return magnitude(sum.times) > UINT32_MAX ? tracked_unknown(0) : sum;
}

static struct tracked_value scaled(struct tracked_value value, int64_t scale)
{
    if (scale == 1)
        return value;
    if (value.kind != TRACKED_NUMBER && scale == -1)
        return (struct tracked_value){.kind = TRACKED_DISTANCE};
    if (value.kind != TRACKED_NUMBER)
        value = tracked_unknown(0);
    uint64_t stride;
    if (__builtin_mul_overflow(magnitude(scale), value.stride, &stride) || stride > UINT32_MAX)
        return tracked_unknown(0);
    return (struct tracked_value){.offset = (int64_t)((uint64_t)value.offset * (uint64_t)scale),
                                  .stride = stride,
                                  .times = value.times * scale,
                                  .origin = scale ? value.origin : 0};
}

static struct tracked_value held_in(const struct tracked_value *registers, unsigned number)
{
    return number == NO_REGISTER  ? (struct tracked_value){0}
           : number == ANY_NUMBER ? tracked_unknown(0)
                                  : registers[number];
}

static struct tracked_value product(struct tracked_value a, struct tracked_value b)
{
    return is_constant(b)   ? scaled(a, b.offset)
           : is_constant(a) ? scaled(b, a.offset)
                            : tracked_unknown(0);
}

struct tracked_value tracked_sum(const struct tracked_value *registers,
                                 const struct register_sum *sum)
{
    struct tracked_value base = held_in(registers, sum->base),
                         index = held_in(registers, sum->index);
    if (sum->factor != NO_REGISTER)
        index = product(index, held_in(registers, sum->factor));
    bool is_multiple =
        base.kind == TRACKED_NUMBER && sum->base == sum->index && sum->factor == NO_REGISTER;
    struct tracked_value value = base;
    if (is_multiple)
        value = scaled(base, sum->scale + 1);
    else if (sum->index != NO_REGISTER)
        value = tracked_add(base, scaled(index, sum->scale));
    value.offset = (int64_t)((uint64_t)value.offset + (uint64_t)sum->displacement);
    if (sum->is_in_file)
        value.kind = TRACKED_IN_FILE;
    return sum->is_narrow && value.kind != TRACKED_NUMBER ? tracked_unknown(0) : value;
}

static struct tracked_value joined(struct tracked_value value, struct tracked_value other)
{
    if (value.kind == TRACKED_DISTANCE || other.kind == TRACKED_DISTANCE)
        return (struct tracked_value){.kind = TRACKED_DISTANCE};
    /* A null pointer is not followed. */
    if (is_constant(value) && !value.offset && other.kind != TRACKED_NUMBER)
        return other;
    if (is_constant(other) && !other.offset && value.kind != TRACKED_NUMBER)
        return value;
    if (value.kind != other.kind || (value.type && !same_type(value.type, other.type)))
        return tracked_unknown(0);
    if (value.origin != other.origin || value.offset != other.offset || value.times != other.times)
        value.times = value.origin = 0;
    uint64_t distance = magnitude((int64_t)((uint64_t)value.offset - (uint64_t)other.offset));
    if (distance || value.stride != other.stride)
        value.stride = common_stride(common_stride(value.stride, other.stride), distance);
    return value;
}

bool tracked_join(struct tracked_value *value, struct tracked_value other)
{
    if (!memcmp(value, &other, sizeof other))
        return false;
    struct tracked_value before = *value;
    *value = joined(before, other);
    return memcmp(value, &before, sizeof before);
}
