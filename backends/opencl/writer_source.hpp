#pragma once

#include <weft/backends/opencl/atomics.hpp>
#include <weft/backends/opencl/reader_source.hpp>

#include <string>
#include <vector>

namespace weft::detail::opencl {

/// Combines `count` lanes of a pack as a tree, which rounds less than a chain.
inline std::string pairwise(const std::string& combine, const std::string& pack, int length, int first,
                            int count) {
    if (count == 1) return lane_of(pack, first, length);
    return text(combine, "(", pairwise(combine, pack, length, first, count / 2), ", ",
                pairwise(combine, pack, length, first + count / 2, count / 2), ")");
}

/// What a write stores, given the total of its reduction or scan.
inline std::string finished(const term& store, const std::string& total, const names& identifiers,
                            function_table& functions) {
    const term& source = store.source();
    const std::string count = source.kind == node_kind::reduce ? identifiers.of(source) + "_count" : "0";
    const std::string result =
        text(functions.call(source.second, {source.type, {source.children[0].type, type_of<int64_t>}}), "(",
             total, ", ", count, ")");
    return functions.converted(result, source.type, store.target().type);
}

/// The functions for a reduction's quick terms: see detail/frontend/scaled_totals.hpp.
struct quick_functions {
    std::string plus;
    std::string completed;
    std::string holds;  ///< of the first part of one completed total

    quick_functions(const term& terms, int length, function_table& functions) {
        const quick_description& quick = terms.operation.quick;
        plus = functions.call("add", "return a + b;", {quick.type, {quick.type, quick.type}}, length);
        completed = functions.call("completed", quick.completed(), {terms.type, {quick.type}}, length);
        holds = functions.call("holds", quick.holds(), {type_of<int>, {terms.children[0].type}}, 1);
    }
};

/// Writes the statements that do a kernel's work for one pack. Reductions add to the fields of `*total`.
class writer_source {
public:
    writer_source(const term& kernel, int length, pack_layout packs, const names& identifiers,
                  function_table& functions)
        : names_(identifiers), functions_(functions), body_(identifiers, functions, packs), length_(length) {
        run(kernel);
    }

    [[nodiscard]] const std::string& statements() const { return body_.statements(); }

private:
    void run(const term& work) {
        if (work.kind == node_kind::write) return run_together({&work});
        if (work.kind == node_kind::together) return run_together(terms_of(work, node_kind::write));
        if (work.kind == node_kind::let) {
            body_.within(work, length_, "j", [&] {
                run(work.children[1]);
                return std::string();
            });
            return;
        }
        const std::string& name = names_.of(work);
        for (std::size_t i = 0; i < work.children.size(); ++i) {
            body_.open_block(text("if (", name, "_first <= ", i, " && ", i, " < ", name, "_last)"));
            run(work.children[i]);
            body_.close_block();
        }
    }

    void run_together(const std::vector<const term*>& writes) {
        std::vector<std::string> values;
        for (const term* store : writes) {
            const term& source = store->is_total() ? store->source().children[0] : store->source();
            const element_type type = store->is_total() ? source.type : store->target().type;
            std::string value = functions_.converted(body_.read(source, length_), source.type, type, length_);
            values.push_back(value.find('(') == std::string::npos ? value
                                                                  : body_.define(type, length_, value));
        }
        for (std::size_t i = 0; i < writes.size(); ++i) {
            if (writes[i]->is_total()) {
                add_to_total(writes[i]->source(), values[i]);
            } else {
                put(*writes[i], values[i]);
            }
        }
    }

    void add_to_total(const term& reduction, const std::string& terms) {
        const std::string combine = functions_.binary(reduction.operation, reduction.children[0].type);
        const std::string total = "total->" + names_.of(reduction);
        body_.add_line(text(total, " = ", combine, "(", total, ", ",
                            pairwise(combine, terms, length_, 0, length_), ");"));
    }

    void put(const term& store, const std::string& values) {
        const term& target = store.target();
        if (store.adds || !body_.moves_whole(target, length_) || !contains(target.axes, 0))
            return put_lanes(store, values);
        body_.open_block(text("if (", names_.of(target), "_stride0 == 1)"));
        const std::string line = body_.address(target, "");
        body_.add_line(text("*(", body_.space_of(target), " ", functions_.type(target.type, length_), "*)(",
                            line, " + j) = ", values, ";"));
        body_.close_block();
        body_.open_block("else");
        put_lanes(store, values);
        body_.close_block();
    }

    void put_lanes(const term& store, const std::string& values) {
        for (int lane = 0; lane < length_; ++lane) {
            const std::string address = body_.address(store.target(), body_.column_of("j", lane));
            const std::string value = lane_of(values, lane, length_);
            body_.add_line(store.adds ? text(atomic_function(functions_, store.target().type, "",
                                                             body_.is_binned() ? "local" : "global"),
                                             "(", address, ", ", value, ");")
                                      : text("*(", address, ") = ", value, ";"));
        }
    }

    const names& names_;
    function_table& functions_;
    reader_source body_;
    int length_;
};

/// The struct of a thread's totals, and the macros with which skeletons start and finish them.
inline std::string totals_source(const term& kernel, const names& identifiers, function_table& functions,
                                 bool is_guarded) {
    std::string fields;
    std::string start;
    std::string empties;
    std::string finish;
    std::string add;
    int slot = 0;
    for (const term* store : terms_of(kernel, node_kind::write)) {
        if (!store->is_total()) continue;
        const term& reduction = store->source();
        const std::string& name = identifiers.of(reduction);
        const std::string type = functions.type(reduction.children[0].type);
        const std::string total = "total." + name;
        const std::string combine = functions.binary(reduction.operation, reduction.children[0].type);
        add += text("(to).", name, " = ", combine, "((to).", name, ", (more).", name, "); ");
        fields += text(type, " ", name, "; ");
        start += text("local ", type, " team_", name, "[TEAM_SIZE]; ");
        empties += name + "_empty, ";
        finish +=
            text("; \\\n    COMBINE_ACROSS(", combine, ", team_", name, ", thread, get_local_size(0), 1, ",
                 total, ") \\\n    if (thread == 0 && stores && ", name, "_wanted) *(",
                 reader_source(identifiers, functions).address(store->target(), "j"),
                 ") = ", finished(*store, total, identifiers, functions),
                 "; \\\n    if (thread == 0 && !stores) ((global ", type, "*)(totals + ", slot++,
                 " * section))[first_total + get_group_id(0)] = ", total);
    }
    return text("\ntypedef struct { ", fields, "char unused; } running_totals;\n#define HAS_TOTALS ",
                slot > 0, "\n#define NO_TOTALS {", empties, "0}\n#define ADD_TOTALS(to, more) ", add,
                "\n#define START_WRITING ", start, is_guarded ? "if (faults->found) return; " : "",
                "running_totals total = NO_TOTALS; index_fault fault = {0, 0, 0, 0}\n",
                "#define FINISH_WRITING report(&fault, faults)", finish, "\n");
}

}  // namespace weft::detail::opencl
