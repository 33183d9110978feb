# The robust correlation model in JAGS, with the run length of Bååth's article.
# Reads standardised x and y from a CSV; prints the seconds taken and the effective size of rho.
suppressMessages(library(rjags))
pairs <- as.matrix(read.csv(commandArgs(TRUE)[1]))
description <- "model {
  rho ~ dunif(-1, 1)
  excess ~ dexp(1 / 29)
  for (k in 1:2) {
    centre[k] ~ dnorm(0, 1e-6)
    spread[k] ~ dunif(0.001, 1000)
    shape[k, k] <- pow(spread[k], 2)
    shape[k, 3 - k] <- rho * prod(spread)
  }
  precision <- inverse(shape)
  for (row in 1:rows) { pairs[row, ] ~ dmt(centre, precision, 1 + excess) }
}"
start <- list(centre = c(0, 0), spread = c(1, 1), excess = 5, rho = cor(pairs)[1, 2])
seconds <- system.time({
  sampler <- jags.model(textConnection(description), list(pairs = pairs, rows = nrow(pairs)), start,
                        n.chains = 3, n.adapt = 1000, quiet = TRUE)
  update(sampler, 500, progress.bar = "none")
  draws <- coda.samples(sampler, "rho", 5000, progress.bar = "none")
})[["elapsed"]]
cat(seconds, effectiveSize(draws), median(unlist(draws)))
