// Keeps a C++ compiler, whose symbol table is very large, busy for some seconds.
#include <map>
#include <regex>
#include <string>

template <class Text> int count_words(const Text &text, const Text &pattern)
{
    std::map<Text, int> seen;
    std::basic_regex<typename Text::value_type> word(pattern);
    using Matches = std::regex_iterator<typename Text::const_iterator>;
    for (Matches match(text.begin(), text.end(), word); match != Matches(); ++match)
        seen[match->str()]++;
    return seen.size();
}

template int count_words(const std::string &, const std::string &);
template int count_words(const std::wstring &, const std::wstring &);
