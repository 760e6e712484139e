"""Checks JSON against a shape: a function of a value and its place that raises `Invalid`."""

import json


class Invalid(Exception):
    """The client sent what the service's definition does not allow."""


def require(condition, problem):
    if not condition:
        raise Invalid(problem)


def satisfying(test, wanted):
    return lambda value, place: require(test(value), f"{place}: expected {wanted}")


def one_of(*choices):
    typed = [(type(choice), choice) for choice in choices]
    return satisfying(lambda value: (type(value), value) in typed, f"one of {choices}")


def integer(low=0, high=2**63):
    return satisfying(lambda n: type(n) is int and low <= n <= high, f"an integer, {low} to {high}")


def number(low=0, high=float("inf")):
    return satisfying(
        lambda n: type(n) in (int, float) and low <= n <= high, f"a number, {low} to {high}"
    )


def string(shortest=1, longest=2**31):
    return satisfying(
        lambda text: type(text) is str and shortest <= len(text) <= longest,
        f"a string of {shortest} to {longest} characters",
    )


BOOLEAN = one_of(True, False)
NULL = one_of(None)
OBJECT = satisfying(lambda value: type(value) is dict, "an object")


def either(*shapes):
    def check(value, place):
        problems = []
        for shape in shapes:
            try:
                return shape(value, place)
            except Invalid as problem:
                problems.append(str(problem))
        raise Invalid(", or ".join(problems))

    return check


def list_of(shape, shortest=1, longest=2**31):
    def check(value, place):
        require(type(value) is list, f"{place}: expected a list")
        require(shortest <= len(value) <= longest, f"{place}: has {len(value)} items")
        for index, item in enumerate(value):
            shape(item, f"{place}/{index}")

    return check


def record(required=None, /, **optional):
    """An object with all the `required` keys, any of the `optional` ones, and no others."""
    shapes = {**(required or {}), **optional}

    def check(value, place):
        OBJECT(value, place)
        for key in required or {}:
            require(key in value, f"{place}/{key}: is required")
        for key, item in value.items():
            require(key in shapes, f"{place}/{key}: unknown field")
            shapes[key](item, f"{place}/{key}")

    return check


def parse(data, place):
    try:
        return json.loads(data.decode())
    except ValueError as problem:
        raise Invalid(f"{place}: not JSON") from problem
