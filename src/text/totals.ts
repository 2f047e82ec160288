/** What people call a row that adds up others, as alternatives for a regular expression. */
export const TOTAL_WORDS =
  "(grand |sub-? ?)?totals?|sum|summe|gesamt|suma|razem|итого|всего|合 *计|总 *计|小 *计|共计|汇总|합계";
