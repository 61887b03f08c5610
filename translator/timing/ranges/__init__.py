"""Finitely many starts that stand for every value of some unknown numbers.

A number reaches a verdict only through comparisons. The plan is followed with each quantity as the set of affine
functions of the unknowns that it may be, which gives every comparison that any run can make. One that comes out the
same over the whole box of ranges plays no part. One that reads a single unknown changes only at its root. So the roots
cut each range into points and open intervals, within which all runs are alike, and one value stands for each.

Any other comparison leaves a doubt. The starts are then still real ones, so a plan that fails on one is invalid.

Read `forms`, then `walk`, which takes one step, `orders`, which takes it through every order, and `starts`.
"""

from translator.timing.ranges.starts import deciding_starts

__all__ = ["deciding_starts"]
