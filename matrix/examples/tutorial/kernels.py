"""The library of the manual's guides: two small kernels in plain Python."""

import math

Matrix = list[list[float]]


def matmul(a: Matrix, b: Matrix) -> Matrix:
    columns = list(zip(*b, strict=True))
    return [[sum(x * y for x, y in zip(row, column, strict=True)) for column in columns] for row in a]


def softmax(a: Matrix) -> Matrix:
    result = []
    for row in a:
        powers = [math.exp(x) for x in row]
        total = sum(powers)
        result.append([power / total for power in powers])
    return result
