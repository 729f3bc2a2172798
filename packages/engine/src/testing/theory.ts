/** The share of Poisson arrivals that find all `slots` taken, where `load` is the arrival rate times the mean latency. */
export function erlangB(slots, load) {
  let refused = 1;
  for (let n = 1; n <= slots; n++) refused = (load * refused) / (n + load * refused);
  return refused;
}

/** The mean wait in an M/M/c queue, from Erlang C. */
export function meanWait(slots, rate, latency) {
  const load = rate * latency;
  const refused = erlangB(slots, load);
  const waits = refused / (1 - (load / slots) * (1 - refused));
  return (waits * latency) / (slots - load);
}

/** The mean number of attempts of a task when each fails with the same chance. */
export const attemptsPerTask = (errorRate, maxAttempts) => (1 - errorRate ** maxAttempts) / (1 - errorRate);
