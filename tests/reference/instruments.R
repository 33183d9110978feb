# Writes instruments.json: random DAGs, each with dagitty's instruments for the effect of X on Y.
library(dagitty)
set.seed(1)
cases <- vapply(1:200, function(case) {
  others <- LETTERS[1:sample(2:6, 1)]
  order <- sample(c(others, "X", "Y"))
  order[order %in% c("X", "Y")] <- c("X", "Y")
  pairs <- combn(order, 2)
  kinds <- sample(c("->", "<->", ""), ncol(pairs), TRUE, c(0.3, 0.06, 0.64))
  edges <- paste(pairs[1, ], kinds, pairs[2, ])[kinds != ""]
  hidden <- sprintf("%s [latent]", others[runif(length(others)) < 0.15])
  text <- paste(c(order, hidden, edges, "X -> Y", if (case %% 4) "X <-> Y"), collapse = "; ")
  found <- instrumentalVariables(dagitty(paste("dag {", text, "}")), "X", "Y")
  answers <- lapply(unclass(found), function(one) list(jsonlite::unbox(one$I), as.character(one$Z)))
  jsonlite::toJSON(list(dag = jsonlite::unbox(text), instruments = unname(answers)))
}, "")
writeLines(c("[", paste(cases, collapse = ",\n"), "]"), "instruments.json")
