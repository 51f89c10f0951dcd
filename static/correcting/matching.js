// Which categories a few typed letters may mean.
"use strict";

/** What “Café_Crème” and “cafe creme” have in common. */
const folded = (name) => name.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase().replace(/[\s_/.-]+/g, " ").trim();
const sameName = (a, b) => a.normalize("NFKC").toLowerCase() === b.normalize("NFKC").toLowerCase();

const Fit = { SAME: 0, FORMER: 1, FOLDED: 2, BEGINS: 3, WORDS: 4, HOLDS: 5, MISSPELT: 6 };

/** The categories that the page's header lists: [{name, former}]. */
const listedCategories = () => JSON.parse(document.getElementById("category-names")?.dataset.categories ?? "[]");

/** Best first: [{name, fit}]. Among equals, the categories keep their order. */
function matchingCategories(typed, categories) {
  const wanted = folded(typed);
  const fitOf = ({ name, former = [] }) => {
    const have = folded(name);
    if (sameName(name, typed)) return Fit.SAME;
    if (former.some((each) => sameName(each, typed))) return Fit.FORMER;
    if (!wanted) return null;
    if (have === wanted) return Fit.FOLDED;
    if (have.startsWith(wanted)) return Fit.BEGINS;
    if (wanted.split(" ").every((word) => ` ${have}`.includes(` ${word}`))) return Fit.WORDS;
    if (have.includes(wanted)) return Fit.HOLDS;
    return isMisspelling(wanted, have) ? Fit.MISSPELT : null;
  };
  const fits = categories.map((each) => ({ name: each.name, fit: fitOf(each) }));
  return fits.filter(({ fit }) => fit !== null).sort((a, b) => a.fit - b.fit);
}

/** They begin alike, and few letters of either are missing from the other, whatever their order. */
function isMisspelling(typed, name) {
  const unused = [...name];
  const extra = [...typed].filter((letter) => !unused.includes(letter) || !unused.splice(unused.indexOf(letter), 1));
  return typed[0] === name[0] && extra.length + unused.length <= Math.min(name.length / 2, 3);
}
