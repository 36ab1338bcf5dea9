#pragma once

#include <ostream>
#include <string>

#include "rows.hpp"

namespace bench {

/// A Markdown table, printed a row at a time so that a long run shows progress.
void print_heading(std::ostream& out, const settings& chosen, const std::string& hardware);
void print_row(std::ostream& out, const measurements& results);

void write_json(std::ostream& out, const settings& chosen, const std::string& hardware,
                const measurements& results);

}  // namespace bench
