// Fields through `this`, a base class, a reference and a template.
#define APART __attribute__((noinline))

namespace shop {
struct Account {
    long id, balance;
};
class Basket : public Account {
public:
    long total() const;
    long items;
};
template <typename T> struct Box {
    typedef T value_type;
    long tag;
    value_type *content;
};

APART long Basket::total() const
{
    return items * balance;
}

APART long unbox(const Box<Account> &box)
{
    return box.content->id;
}
} // namespace shop
