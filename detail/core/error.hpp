#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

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

/// Joins its arguments into a string, whatever the program's locale.
template <class... Parts>
[[gnu::noinline]] std::string text(const Parts&... parts) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    (out << ... << parts);
    return out.str();
}

}  // namespace detail
}  // namespace weft
