"""The numbers that were chosen for accuracy, on splits of public training files.

`python -m benchmarks.constants` fits them again. Only training reads them, so a stored model never changes.
"""

# The linear model of words.
WORDS_RATE = 12.0
WORDS_MARGIN = 7.0  # by which the true category's score should lead a false one's
WORDS_MULTI_LABEL_MARGIN = 4.0
WORDS_DAMPING = 10.0  # AdaGrad's first sum of squares, which keeps a rare feature's first steps small
WORDS_BIAS_FEATURE = 0.2  # the value of the feature that every document has
WORDS_CLASS_BALANCE = 0.4  # from 0, where every example counts the same, to 1, where every category does
WORDS_EDGE_LENGTH = 0.3  # of the vector of a text's opening and closing words, beside 1 for the rest
# A word has many runs, which would drown it if each counted 1 as it does.
WORDS_WORD_RUN_EMPHASIS = 0.7
WORDS_LETTER_RUN_EMPHASIS = 0.5

# The weight that each part is expected to have, until held-out examples show another.
BLEND_WORDS = 0.25
BLEND_DISCRIMINANT = 1.75
BLEND_NAMES = 0.6
BLEND_LOGISTIC = 0.3
BLEND_INNER_VIEW = 0.2
BLEND_NEIGHBOURS = 0.4
BLEND_TRUSTED_FROM = 5  # examples of a category, below which the discriminant leads for it

# A name is worth so many examples, and more among few categories, which are broad ones.
DISCRIMINANT_NAME_EXAMPLES = 4.0
DISCRIMINANT_BREADTH = 50.0  # further examples, shared among the categories
DISCRIMINANT_NAME_STRENGTH = 0.3  # how far texts usually lie along their name's direction
DISCRIMINANT_SHRINKAGE = 0.5  # of the covariance, at least

PILE_NEIGHBOURS = 10
PILE_INVERSE_TEMPERATURE = 5.0  # of guesses, for scores with a spread of 1
PILE_HALF_RELEVANT = 0.3  # a text counts half if it fits its category so well, beside 1 for the best
PILE_LEAN = 1.0  # how much of the pile's lean towards some names is taken off
# The share that the model without the pile keeps: the first, plus the second divided by the categories.
PILE_ANCHOR = 0.2
PILE_ANCHOR_OF_FEW = 0.9

# The weight of each feature in the model of scope.
SCOPE_WORDS = 7.0
SCOPE_FIT = 1.1  # for each standard deviation
SCOPE_NEAREST = 8.0
SCOPE_NAMED = 3.0
SCOPE_NEGATIVE = -1.0

SEVERAL_RARITY_POWER = 0.4  # a rare category's threshold falls with this power of its size

# The regression on the shipped examples of tones, whose weights average 1.
TONE_PENALTY = 10.0
TONE_FOCUS = 0.5  # the logarithm of an example's weight, for each standard deviation of its nearness
TONE_NEUTRAL_WEIGHT = 0.8  # real texts put their feeling less plainly, and would too often seem neutral

# Before any label, a passage that leads the average category as far as most do gains so much on the base.
PASSAGES_LEAD_ODDS = 2.4
PASSAGES_BASE_ODDS = -1.5
PASSAGES_LENIENCE = 0.4  # a passage often has a second category, which shows less in its scores
PASSAGES_RESEMBLANCE = 0.35  # the weight of how near any passage comes to a name
# The whole text counts, by this weight, as far as a pile's texts dwell on one subject more than the least.
PASSAGES_LEAST_DWELLING = 0.15
PASSAGES_DWELLING_WEIGHT = 2.0
# The penalties on labels for moving the weights and biases that the names and the pile gave.
PASSAGES_WEIGHT_PENALTY = 0.15
PASSAGES_BIAS_PENALTY = 0.5
