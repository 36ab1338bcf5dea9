#pragma once

#include <weft/detail/io/bytes.hpp>
#include <weft/detail/io/permissions.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <utility>

namespace weft::detail {

/// A file that is open for writing.
class output_file {
public:
    /// Takes over what `open` returned.
    output_file(int descriptor, std::string_view origin) : descriptor_(descriptor), origin_(origin) {
        if (descriptor < 0) refuse_with_errno(origin);
    }

    output_file(const output_file&) = delete;
    output_file(output_file&&) = delete;
    output_file& operator=(const output_file&) = delete;
    output_file& operator=(output_file&&) = delete;

    ~output_file() {
        if (descriptor_ >= 0) ::close(descriptor_);
    }

    void write(const file_content& content) const {
        content([this](std::string_view bytes) {
            while (!bytes.empty()) {
                const auto written = ::write(descriptor_, bytes.data(), bytes.size());
                if (written < 0 && errno != EINTR) refuse_with_errno(origin_);
                if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
            }
        });
    }

    void flush_to_disk() const {
        if (::fsync(descriptor_) != 0 && errno != EINVAL) refuse_with_errno(origin_);
    }

    /// A network file system may report a full disk only here.
    void close() {
        if (::close(std::exchange(descriptor_, -1)) != 0) refuse_with_errno(origin_);
    }

private:
    int descriptor_;
    std::string_view origin_;
};

/// Whether the path is that of one of the process's open files, where /dev/stdout leads.
inline bool names_descriptor(const std::filesystem::path& path) {
    std::error_code has_no_such_folder;
    return std::filesystem::equivalent(path.parent_path(), "/dev/fd", has_no_such_folder);
}

/// Where a chain of symbolic links ends or reaches a descriptor, whether or not a file is there yet.
inline std::filesystem::path behind_links(std::filesystem::path path, std::string_view origin) {
    constexpr int longest_chain = 40;
    for (int links = 0; links < longest_chain; ++links) {
        std::error_code is_no_link;
        const std::filesystem::path next = std::filesystem::read_symlink(path, is_no_link);
        if (is_no_link || names_descriptor(path)) return path;
        path = path.parent_path() / next;
    }
    refuse_file(origin, std::generic_category().message(ELOOP));
}

/// A new file in the folder of `target`, since a rename cannot cross file systems.
inline std::pair<std::filesystem::path, int> open_draft_beside(const std::filesystem::path& target,
                                                               mode_t permissions) {
    static std::atomic<int64_t> drafts{0};
    while (true) {
        auto path = target.parent_path() / text(".weft-", ::getpid(), "-", drafts++, ".tmp");
        const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
        if (descriptor >= 0 || errno != EEXIST) return {std::move(path), descriptor};
    }
}

inline void write_in_place(int descriptor, std::string_view origin, const file_content& content) {
    output_file file(descriptor, origin);
    file.write(content);
    file.close();
}

/// Writes a file so that `path` has either all of the old content or all of the new.
inline void replace_file(const std::filesystem::path& path, std::string_view origin,
                         const file_content& content) {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (!exists && errno != ENOENT) refuse_with_errno(origin);
    if (exists && !S_ISREG(old.st_mode))  // a pipe or a device must stay one
        return write_in_place(::open(path.c_str(), O_WRONLY | O_CLOEXEC), origin, content);
    const std::filesystem::path target = behind_links(path, origin);
    if (exists && names_descriptor(target))  // it goes between what the program writes before and after
        return write_in_place(::fcntl(std::stoi(target.filename()), F_DUPFD_CLOEXEC, 0), origin, content);
    // A rename asks only the folder's permission.
    if (exists && ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) refuse_with_errno(origin);

    constexpr mode_t owner_only = 0600;
    constexpr mode_t up_to_umask = 0666;
    const auto [draft_path, descriptor] = open_draft_beside(target, exists ? owner_only : up_to_umask);
    if (descriptor < 0) refuse_with_errno(origin, ", on making a temporary file in its folder");
    output_file draft(descriptor, origin);
    try {
        draft.write(content);
        if (exists) copy_permissions(target, old, descriptor);
        draft.flush_to_disk();
        draft.close();
        if (std::rename(draft_path.c_str(), target.c_str()) != 0)
            refuse_with_errno(origin, ", on putting the draft in its place");
    } catch (...) {
        ::unlink(draft_path.c_str());
        throw;
    }
}

}  // namespace weft::detail
