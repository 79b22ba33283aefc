const students = [...document.querySelectorAll("#students > details")];
const field = document.getElementById("find");
const order = document.getElementById("order");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const words = (text) => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
const texts = students.map((one) => {
  return ` ${words(`${one.querySelector(".grow").textContent} ${one.dataset.status}`).join(" ")}`;
});

// A search word must start a word in the student's entry. If it does so for nobody, it may be inside one.
function filter() {
  const wanted = words(field.value).map((word) => {
    return texts.some((text) => text.includes(` ${word}`)) ? ` ${word}` : word;
  });
  students.forEach((student, place) => {
    student.hidden = !wanted.every((word) => texts[place].includes(word));
  });
  const count = students.filter((student) => !student.hidden).length;
  const found = count ? `${count} of ${students.length} students.` : "No student matches.";
  document.getElementById("found").textContent = wanted.length ? found : "";
}

function sort() {
  const sorted = [...students].sort((a, b) => order.value * (a.dataset.score - b.dataset.score));
  const section = document.getElementById("students");
  const now = section.querySelectorAll(":scope > details");
  // Moving the entries for nothing would lose the place that a link has just scrolled to.
  if (sorted.some((student, place) => student !== now[place])) section.append(...sorted);
}

function linkedStudent(hash) {
  return students.find((student) => `#${student.id}` === decodeURIComponent(hash ?? ""));
}

// Each step of the browser's history keeps its own search, so that Back returns to it.
function restore() {
  field.value = history.state?.find ?? "";
  filter();
  sort();
  const student = linkedStudent(location.hash);
  if (student && !field.value) student.open = true;
}

field.addEventListener("input", () => {
  history.replaceState({ find: field.value }, "");
  filter();
});
order.addEventListener("change", sort);
document.addEventListener("click", (event) => {
  const student = linkedStudent(event.target.closest("a")?.hash);
  if (student) Object.assign(student, { hidden: false, open: true });
});
window.addEventListener("pageshow", restore);
window.addEventListener("popstate", restore);
