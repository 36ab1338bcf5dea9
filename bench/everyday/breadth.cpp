// Row 17, weft's side: ordering, counting, a join and a batch of products.

#include <string>

#include "harness.hpp"

namespace bench {
namespace {

template <class B>
class breadth : harness<B> {
public:
    using harness<B>::harness;

    void run() const {
        sorts();
        selection();
        counts("few", 4096);
        counts("many", mebi);
        join();
        products();
    }

private:
    using base = harness<B>;
    using base::data, base::measure, base::mebi, base::save;
    using vector = weft::vector<float, B>;

    void sorts() const {
        const vector x = data(64 * mebi);
        vector sorted(x.size());
        measure("sort", sorted, [&] { sorted = sort(x); });
        weft::vector<int64_t, B> order(x.size());
        measure("argsort", order, [&] { order = argsort(x); });
        measure("unique reals", sorted, [&] { sorted = unique(x); });
    }

    void selection() const {
        const auto x = data(mebi / 256, 32768);
        weft::top_k_result<float, 2, B> best;
        measure("top_k", best.indices, [&] { best = top_k(x, 10); });
        save("top_k values", best.values);
    }

    /// Of integers that are spread evenly over `bins` values.
    void counts(const std::string& label, int64_t bins) const {
        const weft::vector<int64_t, B> ids = weft::cast<int64_t>(bins * weft::uniform<double>(2, 64 * mebi));
        save(label, ids);
        weft::vector<int64_t, B> result;
        measure("unique of " + label, result, [&] { result = unique(ids); });
        measure("bincount of " + label, result, [&] { result = bincount(ids, bins); });
    }

    void join() const {
        const vector a = data(2, 64 * mebi)(0);
        const vector b = data(2, 64 * mebi)(1);
        weft::scalar<float, B> total;
        for (const char* job : {"join and sum", "join and sum, compiled peer"})
            measure(job, total, [&] { total = sum(concatenate(a, b)); });
    }

    void products() const {
        const auto both = data(2, mebi / 256, 64, 64);
        const weft::array<float, 3, B> a = both(0);
        const weft::array<float, 3, B> b = both(1);
        weft::array<float, 3, B> c(a.shape());
        measure("batched products", c, [&] { c = matmul(a, b); });
    }
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_jobs<bench::breadth>(argc, argv); }
