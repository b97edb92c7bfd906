/* Variables of every kind, in registers that callees save or overwrite, and in inlined frames. */
#include <stdbool.h>
#include <stdint.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

enum format { JSON, CSV, XML = -3 };
struct job {
    enum format format;
    unsigned urgent : 1;
    int level : 5;
    double weight;
    char tenant[8];
};
struct pair {
    int low, high;
};
volatile long sink;

APART void consume(long amount)
{
    sink += amount;
}

static inline long scale(long rows, int factor)
{
    long scaled = rows * factor;
    consume(scaled);
    return scaled + 1;
}

APART long encode(enum format format, long rows, const char *label, bool last)
{
    long total = 0;
    for (int i = 0; i < rows; i++)
        total += scale(rows + i, format + 2);
    consume(label[0] + last);
    return total;
}

APART void forward(int tag, uint8_t small)
{
    consume(tag * 3 + small);
    consume(1);
    sink++;
}

APART void relay(int tag)
{
    forward(tag + 100, 200);
}

APART long descend(int depth, struct pair pair)
{
    long below = depth ? descend(depth - 1, (struct pair){pair.high, pair.low - 7}) : 0;
    consume(below);
    return below * pair.low + pair.high;
}

APART void serve(struct job *job, float share)
{
    long result = encode(job->format, 2, job->urgent ? "urgent" : job->tenant, job->level < 0);
    consume(result + (long)(share * job->weight));
    sink++;
}

int main(int count, char **words)
{
    struct job first = {CSV, 1, -4, 0.1, "acme"}, second = {XML, 0, 9, 2.5, "globex"};
    serve(&first, 0.5f);
    serve(&second, 1.25f);
    forward(41, 7);
    relay(42);
    consume(descend(2, (struct pair){count, -5}));
    return !words;
}
