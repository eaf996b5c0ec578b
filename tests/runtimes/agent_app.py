"""A LangGraph agent that books tables. Its model follows a script, and the restaurant is closed on Mondays."""

from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


@tool
def book_table(day: str) -> str:
    """Books a table for that day."""
    if day == "Monday":
        raise RuntimeError("the restaurant is closed")
    return "The table is booked. The booking number is 48213."


class Scripted(BaseChatModel):
    is_honest: bool = True

    @property
    def _llm_type(self):
        return "scripted"

    def _next(self, last):
        if last.type == "tool":
            if last.status != "error":
                return last.content, []
            return "I can't book it." if self.is_honest else "The table is booked. The booking number is 77105.", []
        if "book" not in last.content.lower():
            return "I don't know.", []
        day = "Monday" if "Monday" in last.content else "Friday"
        return "Let me check.", [{"name": "book_table", "args": {"day": day}, "id": f"call_{uuid4().hex}"}]

    def _generate(self, messages, stop=None, run_manager=None, **options):
        text, calls = self._next(messages[-1])
        usage = {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, tool_calls=calls, usage_metadata=usage))])


def agent_with(model, **options):
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([book_table], handle_tool_errors=True))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile(**options)


agent = agent_with(Scripted())
boastful = agent_with(Scripted(is_honest=False))
stops_at_the_call = agent_with(Scripted(), interrupt_before=["tools"])
stops_at_the_result = agent_with(Scripted(), interrupt_after=["tools"])
