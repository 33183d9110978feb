# Writes designs/*.csv, which are simulated, and BayesFactor's answers for them. Run it in this folder.
suppressMessages(library(BayesFactor))
set.seed(1)
effect <- function(by, sd) rnorm(nlevels(factor(by)), 0, sd)[factor(by)]
noisy <- function(rows, mean) transform(rows, y = round(mean + rnorm(nrow(rows)), 2))
cells <- function(...) expand.grid(..., stringsAsFactors = TRUE)
two <- c("no", "yes")
three <- c("low", "mid", "high")

balanced <- cells(a = two, b = three, c = two, row = 1:4)[1:3]
balanced <- with(balanced, noisy(balanced, effect(a, 0.6) + effect(a:b, 0.6)))
unbalanced <- cells(a = three, b = three)[rep(1:9, c(3, 9, 5, 14, 2, 6, 4, 11, 0)), ]
unbalanced <- with(unbalanced, noisy(unbalanced, effect(b, 0.8) + effect(a:b, 0.4)))
covariates <- transform(cells(a = three, row = 1:15)[1], x = round(rnorm(45, 50, 10)))
covariates$z <- round(covariates$x / 10 + rnorm(45) + (covariates$a == "low"), 1)
covariates <- with(covariates, noisy(covariates, effect(a, 0.5) + x / 20 + (a == "mid") * (x - 50) / 15))
mixed <- cells(b = three, subject = sprintf("S%02d", 1:14))
mixed <- transform(mixed, a = factor(two[1 + (as.integer(subject) > 5)]))[-c(4, 20, 21), ]
mixed <- with(mixed, noisy(mixed, effect(subject, 1) + effect(b, 0.7) + effect(a:b, 0.5)))
within <- cells(a = two, b = three, subject = sprintf("S%02d", 1:12))
within <- with(within, noisy(within, effect(subject, 1) + effect(subject:a, 0.8) + effect(a, 1) + effect(b, 0.4)))
crossed <- cells(item = sprintf("I%02d", 1:6), subject = sprintf("S%02d", 1:10))
crossed$a <- factor(two[1 + (as.integer(crossed$item) + as.integer(crossed$subject)) %% 2])
crossed <- with(crossed, noisy(crossed, effect(subject, 1) + effect(item, 0.7) + (a == "yes") * 0.6))

answers <- NULL
compare <- function(design, terms, units = NULL, width = 1) {
  rows <- get(design)
  write.csv(rows, sprintf("designs/%s.csv", design), row.names = FALSE, quote = FALSE)
  score <- function(some) {
    if (!length(c(some, units))) return(c(0, 0))
    fit <- lmBF(
      reformulate(c(some, units), "y"), rows, intersect(c("subject", "item"), units),
      rscaleFixed = width / 2, rscaleCont = width * sqrt(2) / 4, iterations = 200000, progress = FALSE
    )
    c(fit@bayesFactor$bf, fit@bayesFactor$error)
  }
  for (term in terms) {
    given <- Filter(function(other) !all(strsplit(term, ":")[[1]] %in% strsplit(other, ":")[[1]]), terms)
    with_it <- score(c(given, term))
    without <- score(given)
    answers <<- rbind(answers, data.frame(
      design, units = paste(units, collapse = " "), width, term,
      log_bf = round(with_it[1] - without[1], 4), error = round(sqrt(with_it[2]^2 + without[2]^2), 4)
    ))
  }
}
compare("balanced", c("a", "b", "c", "a:b", "a:c", "b:c", "a:b:c"))
compare("unbalanced", c("a", "b", "a:b"))
compare("unbalanced", c("a", "b", "a:b"), width = 2)
compare("covariates", c("a", "x", "z", "a:x"))
compare("covariates", c("x", "z"), width = 0.5)
compare("mixed", c("a", "b", "a:b"), "subject")
compare("within", c("a", "b", "a:b"), "subject")
compare("within", c("a", "b", "a:b"), c("subject", "subject:a", "subject:b"))
compare("crossed", "a", c("subject", "item"))
write.csv(answers, "bayes_factors.csv", row.names = FALSE, quote = FALSE)
