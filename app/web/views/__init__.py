"""The views, one blueprint a resource."""

from . import (
    categories,
    changes,
    checks,
    classifiers,
    classify,
    coders,
    corrections,
    damage,
    documents,
    files,
    imports,
    jobs,
    keys,
    quality,
    results,
    review,
    rows,
    rules,
    session,
    site,
    split,
    themes,
)

BLUEPRINTS = [
    module.blueprint
    for module in (
        classifiers,
        classify,
        coders,
        corrections,
        damage,
        documents,
        categories,
        changes,
        checks,
        files,
        imports,
        jobs,
        quality,
        results,
        rows,
        review,
        rules,
        split,
        keys,
        session,
        site,
        themes,
    )
]
