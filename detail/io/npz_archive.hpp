#pragma once

#include <weft/detail/io/npy_arrays.hpp>
#include <weft/detail/io/zip_reader.hpp>

namespace weft::detail {

/// The named arrays of a .npz file.
class npz_archive {
public:
    npz_archive(const std::filesystem::path& path, const std::string& origin)
        : origin_(origin), zip_(path, origin) {}

    /// As NumPy gives them: in the archive's order, and without ".npy".
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> found = zip_.names();
        for (std::string& name : found) {
            if (name.ends_with(extension)) name.resize(name.size() - extension.size());
        }
        return found;
    }

    [[nodiscard]] bool has(const std::string& name) const { return zip_.has(member_for(name)); }

    [[nodiscard]] std::string place_of(const std::string& name) const {
        return text(origin_, ", array '", name, "'");
    }

    [[nodiscard]] sized_source open(const std::string& name) const {
        if (!has(name)) refuse_name(name);
        return zip_.open(member_for(name), place_of(name));
    }

    template <class T>
    [[nodiscard]] host_array<T> array(const std::string& name, std::size_t rank) const {
        return read_to_host(npy_reader<T>(open(name), rank, place_of(name)));
    }

    template <class T>
    [[nodiscard]] host_vector<T> list(const std::string& name) const {
        return array<T>(name, 1).elements;
    }

    /// A short ASCII string. Versions of SciPy have saved one as bytes and as UTF-32.
    [[nodiscard]] std::string word(const std::string& name) const {
        constexpr std::size_t longest = 256;
        const byte_source source = open(name).read;
        const npy_header header = read_npy_header(source, place_of(name));
        std::string letters = take_bytes(source, longest);
        if (header.count != 1 || header.type.find_first_of("SU") != 1 || letters.size() == longest)
            refuse_file(place_of(name), "it is not a short string");
        std::erase(letters, '\0');
        return letters;
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        refuse_file(origin_, cause...);
    }

private:
    static constexpr std::string_view extension = ".npy";

    [[nodiscard]] std::string member_for(const std::string& name) const {
        const std::string extended = name + std::string(extension);
        return zip_.has(extended) ? extended : name;
    }

    [[noreturn]] void refuse_name(const std::string& name) const {
        constexpr std::size_t most_shown = 20;
        const std::vector<std::string> known = names();
        std::string shown = known.empty() ? "none" : "";
        for (std::size_t i = 0; i < smaller(known.size(), most_shown); ++i)
            shown += text(i == 0 ? "" : ", ", excerpt(known[i]));
        fail("it has no array '", name, "'; it has ", shown, known.size() > most_shown ? ", ..." : "");
    }

    std::string origin_;
    zip::reader zip_;
};

}  // namespace weft::detail
