#pragma once

#include <weft/detail/core/compiled.hpp>

#include <initializer_list>
#include <ostream>
#include <stdexcept>
#include <string>

#if WEFT_DEFINITIONS
#include <locale>
#include <sstream>
#endif

namespace weft {

/// The base of everything that weft throws.
struct error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Shapes that do not fit together, or a negative extent.
struct shape_error : error {
    using error::error;
};

/// An index outside its axis.
struct index_error : error {
    using error::error;
};

/// A file or the parts of a sparse matrix are malformed.
struct format_error : error {
    using error::error;
};

/// An allocation that the back end cannot serve.
struct memory_error : error {
    using error::error;
};

/// A device or its driver is missing, or has failed.
struct backend_error : error {
    using error::error;
};

namespace detail {

/// A borrowed value that a stream can print, so that joining is compiled once and not for each message.
class text_part {
public:
    template <class T>
    explicit text_part(const T& value)
        : value_(&value),
          print_([](std::ostream& out, const void* at) { out << *static_cast<const T*>(at); }) {}

    /// Literals of every length share this one.
    explicit text_part(const char* letters)
        : value_(letters),
          print_([](std::ostream& out, const void* at) { out << static_cast<const char*>(at); }) {}

    void print(std::ostream& out) const { print_(out, value_); }

private:
    const void* value_;
    void (*print_)(std::ostream&, const void*);
};

using text_parts = std::initializer_list<text_part>;

std::string joined_text(text_parts parts);

/// Joins its arguments into a string, whatever the program's locale.
template <class... Parts>
[[gnu::always_inline]] inline std::string text(const Parts&... parts) {
    return joined_text({text_part(parts)...});
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string joined_text(text_parts parts) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    for (const text_part& part : parts) part.print(out);
    return out.str();
}

#endif

}  // namespace detail
}  // namespace weft
