// Each line with a comment must fail to compile with that sentence, and with no other error.

#include <weft/io.hpp>
#include <weft/mpi.hpp>
#include <weft/solve.hpp>

using namespace weft;
using D = backend::distributed<backend::cpu>;

void arrays(vector<float, D>& x, matrix<float, D>& m, vector<int, D>& ids, vector<int>& few,
            vector<float>& whole) {
    m = m + x;            // These operands are divided along different axes
    whole = 2 * x;        // This would give every process a whole distributed array
    x = sort(x);          // Sorting and searching do not cross processes
    m(ids, few) = 1;      // A distributed array takes a scatter along axis 0
    (void)from_local(x);  // takes a block on the inner back end
}

void matrices(vector<float, D>& x, vector<int, D>& ids, const csr<float, D>& a, const csr<float>& whole,
              matrix<float, D>& m) {
    x = matmul(whole, x);           // This operation needs a whole operand
    x = matmul(matmul(a, a), x);    // The right factor of a product of sparse matrices cannot
    (void)eval(whole * m);          // A sparse matrix that meets distributed arrays
    x = matmul(a(ids), x);          // A distributed sparse matrix takes slices
    coo<float>(2, 2, ids, {}, {});  // Distributed parts make a distributed coo
    (void)multi_dot(m, m, m);       // is not distributed: write the products with matmul
    (void)amg(a);                   // does not cross processes: precondition with jacobi
}

void memory(vector<float, D>& x, float* first, std::istream& stream) {
    (void)x.data();                              // A distributed array has no one address
    (void)wrap<D>(first, {3});                   // wrap it on the inner back end, and call from_local
    (void)read_matrix_market<float, D>(stream);  // A stream belongs to one process
    save_npz("x.npz", csr<float, D>(2, 2));      // file is not distributed
    (void)record<D>([] {});                      // Distributed work cannot be recorded
}
