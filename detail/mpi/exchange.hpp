#pragma once

#include <weft/detail/mpi/evaluation.hpp>

#include <string_view>
#include <vector>

namespace weft::detail::mpi {

/// Messages between the devices of processes. Kernels may run between `start` and `finish`.
class exchange {
public:
    explicit exchange(evaluation& run) : run_(run) {}

    void send(int peer, message_room room, int64_t first_byte, int64_t bytes) {
        if (bytes > 0) sent_.push_back({peer, room.memory, room.first_byte + first_byte, bytes});
    }

    void receive(int peer, message_room room, int64_t first_byte, int64_t bytes) {
        if (bytes > 0) received_.push_back({peer, room.memory, room.first_byte + first_byte, bytes});
    }

    /// `purpose` is for `explain`.
    void start(std::string_view purpose) {
        run_.settle_rooms();
        if (sent_.empty() && received_.empty()) return;
        if (run_.dry() != nullptr)
            return run_.note(
                text(purpose, ": sends ", summary(sent_), ", and receives ", summary(received_)));
        // The kernels that fill the messages must end, and so must any that still read what was last
        // received.
        run_.attempt(run_.own.wait);
        run_.attempt([&] {
            for (const message& each : sent_) {
                if (each.memory->staging)
                    run_.own.download(each.address(), each.memory->storage, each.first_byte, each.bytes);
            }
        });
        for (const message& each : received_) posted_.receive(each.peer, each.address(), each.bytes);
        for (const message& each : sent_) posted_.send(each.peer, each.address(), each.bytes);
    }

    void finish() {
        posted_.wait();
        run_.attempt([&] {
            for (const message& each : received_) {
                if (each.memory->staging)
                    run_.own.upload(each.memory->storage, each.address(), each.first_byte, each.bytes);
            }
        });
        sent_.clear();
        received_.clear();
    }

    void run(std::string_view purpose) {
        start(purpose);
        finish();
    }

private:
    struct message {
        int peer;
        const message_memory* memory;
        int64_t first_byte;
        int64_t bytes;

        [[nodiscard]] std::byte* address() const { return memory->for_mpi() + first_byte; }
    };

    static std::string summary(const std::vector<message>& listed) {
        int64_t bytes = 0;
        for (const message& each : listed) bytes += each.bytes;
        return text(bytes, " bytes in ", listed.size(), listed.size() == 1 ? " message" : " messages");
    }

    evaluation& run_;
    std::vector<message> sent_;
    std::vector<message> received_;
    messages posted_;
};

/// Fills a room on every process with all the blocks. Each has put its own there. It throws on all if one has
/// failed.
inline void broadcast_blocks(evaluation& run, message_room room, const division& rows, int64_t row_bytes) {
    const message_memory& memory = *room.memory;
    const row_range own = own_block(rows);
    const int64_t first = room.first_byte + own.first * row_bytes, bytes = rows.extent * row_bytes;
    run.risk([&] {
        run.own.wait();
        if (memory.staging)
            run.own.download(memory.for_mpi() + first, memory.storage, first, own.size() * row_bytes);
    });
    run.settle();
    if (run.dry() != nullptr) return run.note(text("broadcast: ", bytes, " bytes"));
    for (int process = 0; process != run.processes.size(); ++process) {
        const row_range block = block_of(rows, process);
        run.processes.broadcast(memory.for_mpi() + room.first_byte + block.first * row_bytes,
                                block.size() * row_bytes, process);
    }
    if (memory.staging)
        run.attempt([&] {
            run.own.upload(memory.storage, memory.for_mpi() + room.first_byte, room.first_byte, bytes);
        });
}

}  // namespace weft::detail::mpi
