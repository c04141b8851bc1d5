import numpy as np
import pytest

from vectutor.errors import InvalidOptionError
from vectutor.vectors.table import NeighbourQuery, WordVectors


def build_random_queries(table, rng, query_count):
    for _ in range(query_count):
        words = [table.words[row] for row in rng.choice(len(table), 3, replace=False)]
        yield NeighbourQuery(
            plus=words[: rng.integers(1, 3)],
            minus=words[2:] if rng.random() < 0.5 else [],
            count=int(rng.choice([1, 5, 10, 100])),
            method="mul" if rng.random() < 0.1 else "add",
            exclude_inputs=bool(rng.random() < 0.8),
        )


def test_batch_equals_single_queries_and_brute_force(glove):
    glove.warm()
    queries = list(build_random_queries(glove, np.random.default_rng(0), 40))
    matrix = glove.matrix.astype(np.float64)
    for query, neighbours in zip(queries, glove.solve_many(queries), strict=True):
        assert neighbours == glove.solve(
            query.plus, query.minus, query.count, query.method, query.exclude_inputs
        )
        if query.method == "add":
            inputs = [glove.vocabulary.index(word) for word in [*query.plus, *query.minus]]
            signs = [1] * len(query.plus) + [-1] * len(query.minus)
            scores = matrix @ (signs @ matrix[inputs])
            if query.exclude_inputs:
                scores[inputs] = -np.inf
            expected_rows = np.argsort(-scores, kind="stable")[: query.count]
            assert [word for word, _ in neighbours] == [glove.words[row] for row in expected_rows]


@pytest.mark.parametrize("row_count", [4, 65, 1000, 20_011])
def test_batch_breaks_ties_by_row_for_any_table_size(row_count):
    rng = np.random.default_rng(row_count)
    table = WordVectors.of({f"w{row}": rng.integers(1, 3, 4) for row in range(row_count)})
    vectors = rng.normal(size=(20, 4))
    results = table.solve_many(NeighbourQuery(vector=vector, count=7) for vector in vectors)
    for vector, neighbours in zip(vectors, results, strict=True):
        scores = (table.matrix * (vector / np.linalg.norm(vector))).sum(axis=1)
        expected_rows = np.argsort(-scores, kind="stable")[:7]
        assert [word for word, _ in neighbours] == [f"w{row}" for row in expected_rows]


def test_batch_accepts_no_queries_and_rejects_other_types(glove):
    assert glove.solve_many([]) == []
    with pytest.raises(InvalidOptionError):
        glove.solve_many(["dog"])
