/* An expression evaluator in a loop. Each call of `lap` leaves the stack as it found it, so its
 * steps can be replayed into a trace of any length. */
#define KEEP __attribute__((noinline))

static volatile int sink;

KEEP static int parse_sum(const char **at);

KEEP static int parse_number(const char **at)
{
    int value = 0;
    while (**at >= '0' && **at <= '9')
        value = value * 10 + *(*at)++ - '0';
    return value;
}

KEEP static int parse_factor(const char **at)
{
    if (**at != '(')
        return parse_number(at);
    ++*at;
    int value = parse_sum(at);
    ++*at;
    return value;
}

KEEP static int parse_product(const char **at)
{
    int value = parse_factor(at);
    while (**at == '*' || **at == '/')
        value = *(*at)++ == '*' ? value * parse_factor(at) : value / parse_factor(at);
    return value;
}

static int parse_sum(const char **at)
{
    int value = parse_product(at);
    while (**at == '+' || **at == '-')
        value += *(*at)++ == '+' ? parse_product(at) : -parse_product(at);
    return value;
}

KEEP static void lap(void)
{
    static const char *const lines[] = {"1+2*3", "(1024-7)*(3+(44/4))-90210", "((((5))))*65536/7"};
    for (int i = 0; i < 3; i++) {
        const char *at = lines[i];
        sink = parse_sum(&at);
    }
}

int main(void)
{
    for (volatile int i = 0; i < 8; i++) /* not unrolled: each lap returns to one place */
        lap();
    return 0;
}
