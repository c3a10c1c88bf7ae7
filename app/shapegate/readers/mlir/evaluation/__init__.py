"""Works out fixed indices by evaluating, with numpy, just the ops that they come from."""
