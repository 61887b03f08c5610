"use strict";
// Every bound's panel is already in the page. The control shows one of them, and marks its k in the figures.
function connect(stepper) {
  const card = stepper.closest(".card");
  const slider = stepper.querySelector("input");
  const buttons = stepper.querySelectorAll("button");
  const panels = [...card.querySelectorAll(".panel")];

  const enable = (index) => {
    buttons[0].disabled = index === 0;
    buttons[1].disabled = index === panels.length - 1;
  };
  const show = (index) => {
    if (!panels[index]) return;
    const k = Number(panels[index].dataset.bound);
    slider.value = index;
    enable(index);
    stepper.querySelector("output").textContent = `k = ${k}`;
    panels.forEach((panel, at) => (panel.hidden = at !== index));
    for (const mark of card.querySelectorAll("[data-k]")) mark.classList.toggle("now", Number(mark.dataset.k) === k);
    for (const part of card.querySelectorAll("[data-depth]")) part.classList.toggle("beyond", Number(part.dataset.depth) > k);
  };

  slider.addEventListener("input", () => show(slider.valueAsNumber));
  for (const button of buttons) {
    button.addEventListener("click", () => show(slider.valueAsNumber + Number(button.dataset.by)));
  }
  for (const band of card.querySelectorAll(".band")) {
    band.addEventListener("click", () => show(panels.findIndex((panel) => panel.dataset.bound === band.dataset.k)));
  }
  enable(panels.length - 1);
  stepper.hidden = panels.length < 2;
}

// As an element of its own, it works too in cards that are added to the page later.
customElements.define("bound-stepper", class extends HTMLElement {
  connectedCallback() {
    connect(this);
  }
});
