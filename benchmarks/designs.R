# The peer of designs.py. It prints anovaBF's processor seconds, then the three-way term's log factor and error.
suppressMessages(library(BayesFactor))
rows <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
set.seed(1)
taken <- system.time(fit <- anovaBF(y ~ a * b * c + subject, rows, whichRandom = "subject", progress = FALSE))
last <- (fit[length(fit)] / fit[length(fit) - 1])@bayesFactor
cat(sum(taken[c("user.self", "sys.self")]), last$bf, last$error)
