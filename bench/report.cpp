#include "report.hpp"

#include <cmath>
#include <iomanip>

namespace bench {

void print_heading(std::ostream& out, const settings& chosen, const std::string& hardware) {
    out << chosen.backend << " at scale " << chosen.scale << ", on " << hardware << "\n\n"
        << "| Row | Work                           | Fastest peer           |    Peer, us |    weft, us | "
           "Ratio |\n"
        << "|-----|--------------------------------|------------------------|------------:|------------:|----"
           "--"
           ":|\n"
        << std::flush;
}

void print_row(std::ostream& out, const measurements& results) {
    const auto start_line = [&](const std::string& work, const std::string& peer) {
        out << std::fixed << std::left << "| " << std::setw(3) << results.front().row << " | "
            << std::setw(30) << work << " | " << std::setw(22) << peer << " | " << std::right;
    };
    const auto end_line = [&](double ratio) {
        out << " | " << std::setprecision(2) << std::setw(5) << ratio << " |\n" << std::flush;
    };

    double log_sum = 0;
    for (const measurement& each : results) {
        start_line(each.work, each.peers.front().name);
        out << std::setprecision(3) << std::setw(11) << 1e6 * each.peers.front().seconds << " | "
            << std::setw(11) << 1e6 * each.weft_seconds;
        end_line(each.ratio());
        log_sum += std::log(each.ratio());
        if (each.workspace) {
            start_line("  its workspace, in MB", "the bound");
            out << std::setprecision(3) << std::setw(11) << 1e-6 * static_cast<double>(each.workspace->bound)
                << " | " << std::setw(11) << 1e-6 * static_cast<double>(each.workspace->bytes)
                << " |       |\n"
                << std::flush;
        }
    }
    if (results.size() > 1) {
        start_line("geometric mean", "");
        out << std::setw(11) << "" << " | " << std::setw(11) << "";
        end_line(std::exp(log_sum / static_cast<double>(results.size())));
    }
}

void write_json(std::ostream& out, const settings& chosen, const std::string& hardware,
                const measurements& results) {
    out << "{\n  \"backend\": " << std::quoted(chosen.backend)
        << ",\n  \"hardware\": " << std::quoted(hardware) << ",\n  \"scale\": " << chosen.scale
        << ",\n  \"results\": [";
    for (const measurement& each : results) {
        out << (&each == results.data() ? "" : ",") << "\n    {\"row\": " << std::quoted(each.row)
            << ", \"work\": " << std::quoted(each.work) << ", \"weft_seconds\": " << each.weft_seconds
            << ", \"ratio\": " << each.ratio() << ", \"difference\": " << each.difference;
        if (each.workspace) {
            out << ",\n     \"workspace_bytes\": " << each.workspace->bytes
                << ", \"workspace_bound_bytes\": " << each.workspace->bound;
        }
        out << ",\n     \"peers\": [";
        for (const timing& peer : each.peers) {
            out << (&peer == each.peers.data() ? "" : ", ") << "{\"name\": " << std::quoted(peer.name)
                << ", \"seconds\": " << peer.seconds << "}";
        }
        out << "]}";
    }
    out << "\n  ]\n}\n";
}

}  // namespace bench
