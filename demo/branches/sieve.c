/* The program behind the demo's synthetic branch recording. Its functions differ in what holds
 * them back: nothing, divisions, or mispredicted branches. */
#define KEEP __attribute__((noinline))

enum { LIMIT = 600, COUNT = 48 };

static char composite[LIMIT];
static unsigned numbers[COUNT];

KEEP static int count_by_sieve(void)
{
    int primes = 0;
    for (int n = 2; n < LIMIT; n++) {
        if (composite[n])
            continue;
        primes++;
        for (int multiple = 2 * n; multiple < LIMIT; multiple += n)
            composite[multiple] = 1;
    }
    return primes;
}

KEEP static int is_prime(int n)
{
    if (n < 0) /* never, so this function is not wholly covered */
        return is_prime(-n);
    for (int divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return 0;
    return 1;
}

KEEP static int count_by_division(void)
{
    int primes = 0;
    for (int n = 2; n < LIMIT / 3; n++)
        primes += is_prime(n);
    return primes;
}

KEEP static void shuffle(unsigned seed)
{
    for (int i = 0; i < COUNT; i++) {
        seed = seed * 1103515245 + 12345;
        numbers[i] = seed >> 16;
    }
}

KEEP static int count_runs(void)
{
    int runs = 0;
    for (int i = 1; i < COUNT; i++) {
        if (numbers[i] < numbers[i - 1]) {
            numbers[i - 1] = 0;
            runs++;
        }
    }
    return runs;
}

int main(void)
{
    int total = count_by_sieve() + count_by_division();
    for (unsigned seed = 0; seed < 12; seed++) {
        shuffle(seed);
        total += count_runs();
    }
    return total == 0;
}
