#pragma once

#include <weft/backends/opencl/atomics.hpp>
#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/skeletons/common.hpp>
#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/sparse/routine.hpp>
#include <weft/detail/sparse/spgemm_rows.hpp>

#include <array>
#include <memory>
#include <optional>
#include <span>

// Running routines: each is a program of its own, made from its text.

namespace weft::detail::opencl {

/// The other meaning of the macros in routine.hpp.
inline constexpr std::string_view routine_prelude = R"(
#define WEFT_SHARED INLINE
#define WEFT_HELPER INLINE
#define WEFT_IN(T) global const T*
#define WEFT_OUT(T) global T*
#define byte_mark uchar
#define uint8_t uchar
#define uint16_t ushort
typedef struct { long number, first, last; } share;
)";

/// And of what a routine asks of its team.
inline constexpr std::string_view team_routine_prelude = R"(
#define WEFT_LOCAL(T) local T*
#define WEFT_TEAM int
#define barrier_of(team) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define claim(team, slot, key) WORD_ATOMIC(cmpxchg)(slot, (word)-1, key)
#define count_in(team, counter) WORD_ATOMIC(inc)(counter)
#define set_bits(team, address, bits) atomic_or(address, bits)
#define lower_to(team, address, value) atomic_min(address, value)
#define count_bits(team, bits) (int)popcount(bits)
#define add_term(team, sum, a, b) plus_at(sum, times(a, b))
)";

/// An array with its first element, or a value.
struct routine_argument {
    scalar_value value;
    const buffer* storage = nullptr;
};

template <class Op, class T, std::size_t Rank>
routine_argument described(const node<Op, T, Rank>& array) {
    scalar_value offset = describe_scalar(array.op.address.offset);
    offset.type = type_of<T>;
    return {offset, std::to_address(array.op.storage)};
}

template <class T>
routine_argument described(const scalar_argument<T>& scalar) {
    return {describe_scalar(scalar.value), {}};
}

inline routine_argument described(int64_t number) { return {describe_scalar(number), {}}; }

struct routine_description {
    std::string_view source;
    element_type index;
    element_type value;
    int64_t grain = 1;
    element_type word{};
    int shared_words = 0;  ///< 0 unless it runs in teams
    operation_description plus{};
    operation_description times{};
    bool adds = false;
    std::optional<element_type> stored{};  ///< what `as_stored` passes a value through
    std::string_view helpers{};
    std::vector<operation_description> operations{};
};

template <class Routine>
routine_description describe_routine() {
    using types = types_of<Routine>;
    routine_description result{Routine::source, type_of<typename types::index>,
                               type_of<typename types::value>, Routine::grain};
    if constexpr (requires { Routine::helpers; }) result.helpers = Routine::helpers;
    if constexpr (requires { typename Routine::operations; }) {
        result.operations = []<class... Operations>(routine_operations<Operations...> /*list*/) {
            return std::vector{describe_operation<Operations, typename types::value>()...};
        }(typename Routine::operations{});
    }
    if constexpr (runs_in_teams<Routine>) {
        result.word = type_of<typename Routine::word>;
        result.shared_words = Routine::shared_words;
    }
    if constexpr (!std::is_void_v<typename types::semiring>) {
        result.plus = describe_operation<typename types::semiring::add, typename types::value>();
        result.adds = is_addition<typename types::semiring::add>;
        if constexpr (requires { typename types::semiring::stored; }) {
            result.stored = type_of<typename types::semiring::stored>;
        } else {
            result.times = describe_operation<typename types::semiring::multiply, typename types::value>();
        }
    }
    return result;
}

inline std::string routine_entry(const routine_description& work, int64_t threads,
                                 std::span<const routine_argument> arguments) {
    std::string parameters;
    std::string uses;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string type = opencl_name_of(arguments[i].value.type);
        const bool is_array = arguments[i].storage != nullptr;
        parameters +=
            is_array ? text(", global ", type, "* p", i, ", long first", i) : text(", ", type, " p", i);
        uses += is_array ? text(", p", i, " + first", i) : text(", p", i);
    }
    const std::string body =
        work.shared_words > 0 ? text("    local word words[", work.shared_words,
                                     "];\n    run(0, get_group_id(0), get_local_id(0), words", uses, ");\n")
                              : text("    const long first = get_global_id(0) * ", work.grain,
                                     ";\n    const share own = {get_global_id(0), first, min(items, first + ",
                                     work.grain, ")};\n    if (first < items) run(own", uses, ");\n");
    return text("kernel __attribute__((reqd_work_group_size(", threads, ", 1, 1)))\nvoid routine(long items",
                parameters, ") {\n", body, "}\n");
}

inline std::string routine_program(const routine_description& work, int64_t threads,
                                   std::span<const routine_argument> arguments) {
    function_table functions;
    std::string names = text("typedef ", opencl_name_of(work.index), " Index;\ntypedef ",
                             opencl_name_of(work.value), " T;\n");
    if (work.plus.opencl != nullptr) {
        const std::string plus = functions.binary(work.plus, work.value);
        names += text("#define plus ", plus, "\n");
        if (work.shared_words > 0) {
            names += text("#define times ", functions.binary(work.times, work.value), "\n");
            names +=
                text("#define plus_at ", atomic_function(functions, work.value, work.adds ? "" : plus), "\n");
        }
    }
    for (const operation_description& each : work.operations)
        names += text("#define ", each.name, " ", functions.binary(each, work.value), "\n");
    if (work.stored) {
        const std::string stored = functions.converted("a", work.value, *work.stored);
        names += text("#define as_stored(a) ", functions.converted(stored, *work.stored, work.value), "\n");
    }
    if (work.shared_words > 0) {
        const bool is_wide = work.word.bytes == 8;
        names += text(is_wide ? enable_atomics_64 : "", "typedef ", opencl_name_of(work.word),
                      " word;\n#define WORD_ATOMIC(name) ", is_wide ? "atom_" : "atomic_", "##name\n",
                      team_routine_prelude);
    }
    return text(component_of(work.value) == type_of<double> ? enable_doubles : "", "#define team_size ",
                team_size, "\n#define slots_per_lane ", slots_per_lane, "\n#define window_words ",
                window_words, prelude, routine_prelude, functions.source(), names, routine::source, "\n",
                work.helpers, "\n", work.source, "\n", routine_entry(work, threads, arguments));
}

template <runs_in_teams Routine>
inline constexpr int64_t local_bytes_of = Routine::shared_words * int64_t{sizeof(typename Routine::word)};

inline void require_room_for_teams(const opencl_device& facts, int64_t bytes) {
    if (has_room_for_teams(facts, bytes)) return;
    throw backend_error(text("opencl: a sparse-by-sparse product needs work-groups of ", team_size, " with ",
                             bytes, " bytes of local memory, and ", facts.name, " has ",
                             facts.work_group_size, " and ", facts.local_memory_bytes,
                             ". Use CPU offload, or another device"));
}

inline void enqueue_routine(program& built, int64_t items, int64_t teams, int64_t threads,
                            std::span<const routine_argument> given) {
    built.enqueue("routine", teams, threads, [&](kernel_object& entry) {
        entry.pass(items);
        for (const routine_argument& each : given) {
            if (each.storage != nullptr) entry.pass_array(*each.storage);
            entry.pass_bytes({each.value.bytes.data(), each.value.size});
        }
    });
}

/// The part of the engine that runs routines.
struct routines {
    template <class Routine>
    static constexpr int64_t grain = Routine::grain;

    static bool works_in_teams() { return !current_device().prefers_solo; }

    template <runs_in_teams Routine>
    static bool has_room_for() {
        return has_room_for_teams(current_device().facts, local_bytes_of<Routine>);
    }

    template <class Routine, class... Arguments>
    static void run(int64_t items, const Arguments&... given) {
        const std::array<routine_argument, sizeof...(Arguments)> arguments{described(given)...};
        static char tag = 0;
        open_device& target = current_device();
        const auto threads = smaller<int64_t>(team_size, target.facts.work_group_size);
        program& built = target.programs.find(&tag, [&] {
            if constexpr (runs_in_teams<Routine>)
                require_room_for_teams(target.facts, local_bytes_of<Routine>);
            return routine_program(describe_routine<Routine>(), threads, arguments);
        });
        enqueue_routine(built, items,
                        runs_in_teams<Routine> ? items : divide_up(items, Routine::grain * threads), threads,
                        arguments);
    }
};

}  // namespace weft::detail::opencl
