name: hornero
version: "1"
description: Forwards tool calls to the Hornero assistant service, which decides and runs them.
