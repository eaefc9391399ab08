import _ from "lodash";

export default {
  collections: () => [
    _.groupBy([6.1, 4.2, 6.3], Math.floor),
    _.orderBy([{ a: 1 }, { a: 2 }], "a", "desc"),
    _([1, 2, 3])
      .map((n) => n * 2)
      .sum(),
  ],
  objects: () => [
    _.merge({ a: [{ b: 1 }] }, { a: [{ c: 2 }] }),
    _.cloneDeep([new Map([[1, new Date(0)]]), new Uint8Array(1)]),
    _.isEqual(new Set([1]), new Set([1])),
  ],
  text: () => [_.camelCase("Déjà vu-2"), _.template("hi <%- who %>")({ who: "<b>" })],
  debounce: () => new Promise((resolve) => [1, 2].forEach(_.debounce(resolve, 5))),
};
