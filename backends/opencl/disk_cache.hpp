#pragma once

#include <weft/backends/opencl/environment.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// Built programs, kept between processes. Whatever goes wrong with it reads as a miss.
///
/// An entry is a line with the checksum of the rest, then the key, a null byte and the value. It is written
/// under another name and then renamed, so a reader sees all of it or none.
class disk_cache {
public:
    static constexpr std::uintmax_t standard_bytes = std::uintmax_t{256} << 20;

    /// An empty path turns the cache off.
    explicit disk_cache(std::filesystem::path folder, std::uintmax_t most_bytes = standard_bytes)
        : folder_(std::move(folder)), most_bytes_(most_bytes) {}

    static std::filesystem::path users_folder() {
        const auto under = [](const std::string& root, const char* rest) {
            return root.empty() ? std::filesystem::path() : std::filesystem::path(root) / rest;
        };
        if (const auto chosen = environment("WEFT_CACHE_DIR")) return under(*chosen, "opencl");
        const std::string caches = environment("XDG_CACHE_HOME").value_or("");
        return caches.starts_with('/') ? under(caches, "weft/opencl")
                                       : under(environment("HOME").value_or(""), ".cache/weft/opencl");
    }

    [[nodiscard]] std::optional<std::string> find(std::string_view key) const {
        if (!is_private()) return std::nullopt;
        const std::filesystem::path file = path_of(key);
        std::error_code failure;
        const std::uintmax_t size = std::filesystem::file_size(file, failure);
        if (failure || size > most_bytes_) return std::nullopt;

        std::string entry(size, '\0');
        std::ifstream(file, std::ios::binary).read(entry.data(), std::ssize(entry));
        std::string value = entry.substr(std::min(entry.size(), entry_of(key, "").size()));
        if (entry != entry_of(key, value)) return std::nullopt;
        utimensat(AT_FDCWD, file.c_str(), nullptr, 0);  // marks it as recently used
        return value;
    }

    /// Makes the folder. Asking a driver for a binary can take as long as the build, so callers ask this
    /// first.
    [[nodiscard]] bool can_store() const {
        if (folder_.empty()) return false;
        make_folder(folder_);
        return is_private() && ::access(folder_.c_str(), W_OK) == 0;
    }

    void store(std::string_view key, std::string_view value) const {
        const std::string entry = entry_of(key, value);
        if (entry.size() > most_bytes_ || !can_store()) return;
        std::string draft = (folder_ / text(prefix, "draft-XXXXXX")).string();
        const int file = mkstemp(draft.data());
        if (file < 0) return;
        const bool is_whole = ::write(file, entry.data(), entry.size()) == std::ssize(entry);
        if (::close(file) != 0 || !is_whole || std::rename(draft.c_str(), path_of(key).c_str()) != 0)
            std::remove(draft.c_str());
        trim();
    }

private:
    /// Files without it are someone else's, and are never removed.
    static constexpr std::string_view prefix = "weft-";

    /// FNV-1a. It guards against damage; the folder's permissions guard against intent.
    static std::string digest(std::string_view bytes) {
        std::uint64_t hash = 0xcbf29ce484222325;
        for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
        std::string digits;
        for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
        return digits;
    }

    static std::string entry_of(std::string_view key, std::string_view value) {
        const std::string body = text(key, '\0', value);
        return text(digest(body), '\n', body);
    }

    static void make_folder(const std::filesystem::path& folder) {
        if (folder.empty() || ::access(folder.c_str(), F_OK) == 0) return;
        if (folder.has_relative_path()) make_folder(folder.parent_path());
        mkdir(folder.c_str(), S_IRWXU);
    }

    [[nodiscard]] std::filesystem::path path_of(std::string_view key) const {
        return folder_ / text(prefix, digest(key));
    }

    /// Entries are code that this process will run, so nobody else may be able to write them.
    [[nodiscard]] bool is_private() const {
        struct stat found{};
        return stat(folder_.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
               (found.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    }

    /// Removes the least recently used files, among them drafts that a killed process left.
    void trim() const {
        struct stored {
            std::filesystem::file_time_type used;
            std::uintmax_t bytes;
            std::filesystem::path path;
        };
        std::vector<stored> files;
        std::error_code failure;
        for (std::filesystem::directory_iterator next(folder_, failure), end; !failure && next != end;
             next.increment(failure)) {
            std::error_code gone;
            const std::uintmax_t bytes = next->file_size(gone);
            if (!gone && next->path().filename().string().starts_with(prefix))
                files.push_back({next->last_write_time(gone), bytes, next->path()});
        }
        std::sort(files.begin(), files.end(),
                  [](const stored& a, const stored& b) { return a.used > b.used; });
        std::uintmax_t total = 0;
        for (const stored& file : files) {
            total += file.bytes;
            if (total > most_bytes_) std::filesystem::remove(file.path, failure);
        }
    }

    std::filesystem::path folder_;
    std::uintmax_t most_bytes_;
};

}  // namespace weft::detail::opencl
