// Much debug information and little code. It defines nothing global, so it can be linked many times.
#include <map>
#include <string>
#include <vector>

static __attribute__((used)) int first(const int *numbers)
{
    return *numbers;
}
