"""`horneroctl assistant`: the table of its commands."""

from horneroctl.cli import group

assistant = group(
    "assistant",
    "Set up the assistant and talk to it.",
    "assistant setup --yes",
    "assistant gateway start --yes",
    'assistant ask "why is my system using so much memory?"',
    lazy={
        "ask": ("ask:ask", "Ask one question."),
        "chat": ("chat:chat", "Hold a conversation."),
        "events": ("runs:events", "Follow or replay a run."),
        "stop": ("runs:stop", "Stop a run."),
        "pending": ("runs:pending", "List what waits for your answer."),
        "approve": ("runs:approve", "Approve or deny what a run asks to do."),
        "clarify": ("runs:clarify", "Answer a run's question (newer Hermes only)."),
        "sessions": ("sessions:sessions", "List, search, export and delete conversations."),
        "usage": ("sessions:usage", "Show the tokens used."),
        "setup": ("setup:setup", "Install, upgrade or remove the assistant."),
        "enable": ("setup:enable", "Allow the assistant to run."),
        "disable": ("setup:disable", "Stop everything, and keep it stopped."),
        "status": ("status:status", "Show whether a question can be asked."),
        "health": ("status:health", "Show the state; exit 0 only if all is running."),
        "doctor": ("status:doctor", "Check every part, and name each fix."),
        "gateway": ("gateway:gateway", "Start, stop and inspect the Hermes gateway."),
        "model": ("model:model", "Show or choose the model."),
        "config": ("config:config", "Show or change settings."),
        "tools": ("tools:tools", "List the model's tools."),
        "knowledge": ("tools:knowledge", "Print the catalogue as Markdown."),
        "capability": ("capability:capability", "Choose what the model may see."),
        "signals": ("signals:signals", "Audit or render inline signals."),
        "policy": ("policy:policy", "Show, check and prove your own rules."),
        "undo": ("undo:undo", "Take back a change."),
        "companion": ("companion:companion", "Open the window."),
        "log": ("log:log", "Show what the model called."),
    },
)
