"""NumPy's and SciPy's side of exchange.cpp: `write FOLDER` before it runs, and `check FOLDER` after."""

import gzip
import pathlib
import shutil
import sys
import zipfile

import numpy as np
import scipy.io
import scipy.sparse as sp

TYPES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
MATRIX = np.array([[1.5, 0, 0, 2, 0, 0], [0, 0, 0, 0, 0, 0], [0, -3, 0.1, 0, 0, 4], [5, 0, 0, 0, 0, 6]])


def block(code):
    """2 by 3 by 4, and the same as `block_element` in exchange.cpp."""
    i = np.arange(24).reshape(2, 3, 4)
    kinds = {"b": i % 3 == 0, "u": 5 * i, "i": 5 * i - 60, "f": (i - 12) / 4, "c": (i - 12) / 4 + 1j * i}
    return kinds[code[0]].astype(code)


def write_dense(folder):
    for code in TYPES:
        for ending, mark in [("little", "<"), ("big", ">")]:
            for order in "CF":
                np.save(folder / f"{code}-{ending}-{order}.npy", block(code).astype(mark + code, order=order))
    for major in (2, 3):
        with open(folder / f"version{major}.npy", "wb") as file:
            np.lib.format.write_array(file, block("f8"), version=(major, 0))
    halves = np.arange(2**16, dtype="u2").view("f2")
    halves = halves[~np.isnan(halves)]
    np.save(folder / "halves.npy", halves)
    np.save(folder / "halves-as-floats.npy", halves.astype("f4"))
    np.save(folder / "scalar.npy", np.float64(2.5))


def write_market(folder):
    scipy.io.mmwrite(folder / "array.mtx", MATRIX)
    scipy.io.mmwrite(folder / "coordinate.mtx", sp.coo_array(MATRIX))
    text = (folder / "coordinate.mtx").read_bytes()
    members = [text[:70], b"", text[70:]]
    (folder / "members.mtx.gz").write_bytes(b"".join(map(gzip.compress, members)) + bytes(100))


def write_sparse(folder):
    a = sp.csr_array(MATRIX)
    formats = {"csr": a, "csc": a.tocsc(), "coo": a.tocoo(), "bsr": a.tobsr((2, 3)), "dia": a.todia()}
    for name, matrix in formats.items():
        sp.save_npz(folder / f"{name}.npz", matrix)
        sp.save_npz(folder / f"{name}-stored.npz", matrix, compressed=False)

    def by_parts(name, **changes):
        parts = dict(format="csr", shape=a.shape, data=a.data, indices=a.indices, indptr=a.indptr)
        np.savez(folder / f"{name}.npz", **(parts | changes))

    by_parts("coords", format="coo", coords=a.nonzero())
    by_parts("unsorted", shape=(1, 3), data=[1, 2, 4], indices=[2, 0, 2], indptr=[0, 3])
    by_parts("far-diagonals", format="dia", data=np.ones((3, 9)), offsets=[-(2**63), 5, 2**63 - 1])
    by_parts("bad-index", indices=a.indices + 1)
    by_parts("bad-offsets", indptr=[0, 5, 2, 5, 7])
    by_parts("bad-length", indices=a.indices[1:])
    by_parts("bad-blocks", format="bsr", data=np.ones((1, 3, 3)))
    by_parts("bad-format", format="lil")
    by_parts("bad-shape", shape=(6,))
    by_parts("tall", format="coo", shape=(2 * 10**9, 1), data=[1], row=[0], col=[0])
    by_parts("overflow", format="coo", data=np.int8([100, 1, 100]), row=[1, 0, 1], col=[2, 0, 2])
    np.savez(folder / "dense.npz", MATRIX)


def write_archives(folder):
    members = dict(
        block=block("f8"),
        columns=block("i2").astype(">i2", order="F"),
        scalar=np.int8(-7),
        empty=np.zeros((0, 3)),
        words=np.array(["a", "bc"]),
        objects=np.array([{}], dtype=object),
        records=np.zeros(2, dtype="i4,f8"),
    )
    for name, save in [("arrays", np.savez), ("arrays-deflated", np.savez_compressed)]:
        save(folder / f"{name}.npz", **members)
        with zipfile.ZipFile(folder / f"{name}.npz", "a") as archive:
            archive.writestr("notes.txt", "no array")
            archive.writestr("packed.npy", "", zipfile.ZIP_BZIP2)
    np.savez(folder / "nothing.npz")


def require_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def check_plain(folder):
    for code in TYPES:
        require_same(np.load(folder / f"{code}.npy"), block(code))
        require_same(np.load(folder / f"{code}.npy", mmap_mode="r")[1, 2, 3], block(code)[1, 2, 3])
    require_same(np.load(folder / "scalar.npy"), np.array(2.5))
    require_same(scipy.io.mmread(folder / "array.mtx"), MATRIX)
    require_same(scipy.io.mmread(folder / "coordinate.mtx").toarray(), MATRIX)


def check_compressed(folder):
    require_same(scipy.io.mmread(folder / "coordinate.mtx.gz").toarray(), MATRIX)
    for name, kind in [("csr", sp.csr_array), ("csc", sp.csc_array), ("coo", sp.coo_array)]:
        matrix = sp.load_npz(folder / f"{name}.npz")
        require_same(isinstance(matrix, kind), True)
        require_same(matrix.toarray(), MATRIX)
    require_same(sp.load_npz(folder / "transposed.npz").toarray(), MATRIX.T)
    require_same(sp.load_npz(folder / "empty.npz").shape, (0, 0))

    members = {
        "block": block("f8"),
        "turned": block("f8").T,
        "größe": np.array([True, False]),
        "scalar": np.array(-7, "i4"),
        "empty": np.zeros((0, 3), "f4"),
    }
    for name, method in [("arrays", zipfile.ZIP_STORED), ("arrays-deflated", zipfile.ZIP_DEFLATED)]:
        archive = np.load(folder / f"{name}.npz")
        require_same(archive.files, list(members))
        require_same(archive.zip.getinfo("block.npy").compress_type, method)
        for key, expected in members.items():
            require_same(archive[key], expected)
    require_same(len(np.load(folder / "nothing.npz").files), 0)


def main(step, folder, *options):
    folder = pathlib.Path(folder)
    if step == "write":
        for side in ("python", "weft"):
            shutil.rmtree(folder / side, ignore_errors=True)
            (folder / side).mkdir(parents=True)
        for write in (write_dense, write_market, write_sparse, write_archives):
            write(folder / "python")
    else:
        check_plain(folder / "weft")
        if "--zlib" in options:
            check_compressed(folder / "weft")


main(*sys.argv[1:])
