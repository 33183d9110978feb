# Rscript tests/reference/descriptives.R > tests/reference/descriptives.csv
penguins <- read.csv("data/penguins.csv", na.strings = c("", "NA"))
groups <- split(penguins, ifelse(is.na(penguins$sex), "(missing)", penguins$sex))
rows <- list()
for (column in c("bill_length_mm", "body_mass_g")) for (group in names(groups)) {
  x <- groups[[group]][[column]]
  quartiles <- setNames(quantile(x, na.rm = TRUE), c("min", "q1", "median", "q3", "max"))
  rows[[length(rows) + 1]] <- data.frame(
    column, group, n = sum(!is.na(x)), missing = sum(is.na(x)),
    mean = mean(x, na.rm = TRUE), sd = sd(x, na.rm = TRUE), as.list(quartiles)
  )
}
write.csv(do.call(rbind, rows), row.names = FALSE)
