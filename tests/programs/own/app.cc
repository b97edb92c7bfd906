// The time is in templates that are inlined in dedupe, which is inlined in main.
#include <algorithm>
#include <vector>

namespace shop {
static inline long dedupe(const std::vector<int> &items)
{
    long sum = 0;
    for (int i = 0; i < 15000; i++)
        sum += std::find(items.begin(), items.end(), i + 1) - items.begin(); // slow
    return sum;
}
}

int main(int count, char **)
{
    std::vector<int> items(30000 * count, -count);
    return shop::dedupe(items) == 1;
}
