// Members through `this` and base classes, references, scoped enums, templates and lambdas.
volatile long sink;

namespace shop {
enum class Tier : unsigned char { free, paid = 200 };

struct Account {
    int id;
    Tier tier;
};

struct Basket : Account {
    long items;
    long total(const int &discount, bool taxed) const;
};

__attribute__((noinline)) void charge(long cents)
{
    sink = sink + cents;
}

template <typename Action> void repeat(int times, Action action)
{
    for (int turn = 0; turn < times; turn++)
        action(turn);
}

__attribute__((noinline)) long Basket::total(const int &discount, bool taxed) const
{
    long sum = 0;
    repeat(items, [&](int item) {
        sum += item * id - discount;
        charge(sum);
    });
    return taxed ? 2 * sum : sum;
}
} // namespace shop

int main(int count, char **)
{
    shop::Basket basket;
    basket.id = 7;
    basket.tier = shop::Tier::paid;
    basket.items = count + 2;
    int discount = count + 10;
    shop::charge(basket.total(discount, count > 0));
    basket.tier = shop::Tier::free;
    shop::charge(basket.total(discount, count > 5));
}
