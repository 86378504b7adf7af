const AsyncFunction = (async () => {}).constructor;

new AsyncFunction("require", process.env.INPUT_SCRIPT)(require);
