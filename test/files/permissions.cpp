#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <array>
#include <cstdint>

#include "market_text.hpp"
#include "support/scratch_folder.hpp"

namespace fs = std::filesystem;

namespace {

constexpr uid_t ordinary_user = 60001;

/// What goes wrong on saving to `path`, for a user who is not root, since root may write to any file.
std::string save_as_ordinary_user(const fs::path& path) {
    const vec<double> x{1};
    const bool is_root = geteuid() == 0;
    if (is_root) REQUIRE(seteuid(ordinary_user) == 0);
    std::string message;
    try {
        weft::save_npy(path, x);
    } catch (const format_error& error) {
        message = error.what();
    }
    if (is_root) REQUIRE(seteuid(0) == 0);
    return message;
}

}  // namespace

TEST_CASE("a read-only file or folder is refused, and the error says which") {
    const scratch_folder folder;
    const fs::path path = folder.put("a", "old");
    fs::permissions(path, fs::perms{0444});
    fs::permissions(folder / "", fs::perms::all);
    CHECK(save_as_ordinary_user(path).ends_with("/a: Permission denied"));

    fs::permissions(path, fs::perms{0666});
    fs::permissions(folder / "", fs::perms{0555});
    CHECK(save_as_ordinary_user(path).ends_with(
        "/a: Permission denied, on making a temporary file in its folder"));
    fs::permissions(folder / "", fs::perms::all);
    CHECK(content_of(path) == "old");
}

TEST_CASE("a group that cannot be kept hands no rights to the writer's") {
    const scratch_folder folder;
    const fs::path path = folder.put("a", "old");
    constexpr gid_t foreign_group = 60005;
    if (chown(path.c_str(), ordinary_user, foreign_group) != 0) {
        WARN("not tested: only root can give a file to another group");
        return;
    }
    fs::permissions(path, fs::perms{0664});
    fs::permissions(folder / "", fs::perms::all);
    CHECK(save_as_ordinary_user(path).empty());
    CHECK(fs::status(path).permissions() == fs::perms{0644});
}

#ifdef __linux__
TEST_CASE("a replaced file keeps its access control list, and gains none") {
    // After the version, a tag, rights and an id each for the owner, user 2, the group, the mask and others.
    constexpr std::array<std::uint16_t, 22> list{2,      0,      1,  6, 0xFFFF, 0xFFFF, 2,  6,
                                                 2,      0,      4,  0, 0xFFFF, 0xFFFF, 16, 6,
                                                 0xFFFF, 0xFFFF, 32, 0, 0xFFFF, 0xFFFF};
    constexpr const char* name = "system.posix_acl_access";
    const scratch_folder folder;
    const fs::path listed = folder.put("listed", "old");
    const fs::path plain = folder.put("plain", "old");
    if (setxattr(listed.c_str(), name, list.data(), sizeof list, 0) != 0) {
        WARN("not tested: the file system has no access control lists");
        return;
    }
    weft::save_npy(listed, vec<double>{1});
    std::array<std::uint16_t, list.size()> found{};
    getxattr(listed.c_str(), name, found.data(), sizeof found);
    CHECK(found == list);

    REQUIRE(setxattr((folder / "").c_str(), "system.posix_acl_default", list.data(), sizeof list, 0) == 0);
    weft::save_npy(plain, vec<double>{1});
    CHECK(getxattr(plain.c_str(), name, nullptr, 0) < 0);
}
#endif
