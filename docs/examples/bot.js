// A `command` runtime: it repeats what it was told about a word, and refuses everything else.
const readline = require("node:readline");

function newConversation() {
  const told = [];
  return (text) => {
    if (!text.trim().endsWith("?")) {
      told.push(text);
      return { surface: "Noted.", proposals: 1, grounding_source: "none" };
    }
    const words = text.toLowerCase().match(/\p{L}{5,}/gu) ?? [];
    const fact = told.find((sentence) => words.some((word) => sentence.toLowerCase().includes(word)));
    return { surface: fact ?? "I don't know.", proposals: 0, grounding_source: fact ? "teaching" : "none" };
  };
}

// One request on each line of stdin, one response on each line of stdout. Logs go to stderr.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, turns } = JSON.parse(line);
  try {
    const say = newConversation();
    console.log(JSON.stringify({ id, turns: turns.map((text) => say(text)) }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: String(error.stack) }));
  }
});
