// The time that some work has left, by its recent pace. An element names the work, and the share that is done.
"use strict";

const PACE_MS = 20_000; // earlier steps say little, since the stages of a job differ in their pace
const stepsOf = new Map(); // by the work's name: [{share, time}], oldest first

function showTimeLeft(place) {
  const [work, share, time] = [place.dataset.timeLeft, Number(place.dataset.share), performance.now()];
  let steps = stepsOf.get(work) ?? [];
  if (!share || share < steps.at(-1)?.share) steps = [];
  if (share && share !== steps.at(-1)?.share) steps.push({ share, time });
  while (steps.length > 2 && time - steps[1].time > PACE_MS) steps.shift();
  stepsOf.set(work, steps);
  const seconds = steps.length > 1 && (((time - steps[0].time) / 1000) * (1 - share)) / (share - steps[0].share);
  place.textContent = seconds ? `About ${roughly(seconds)} left.` : "";
}

function roughly(seconds) {
  return seconds < 90 ? `${5 * Math.ceil(seconds / 5)} seconds` : `${Math.round(seconds / 60)} minutes`;
}

on("htmx:load", () => document.querySelectorAll("[data-time-left][data-share]").forEach(showTimeLeft));
